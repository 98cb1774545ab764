"""The fit of one sample: its neutral level, purity, ploidy and sex. segment-mdl and call-gains-losses share it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cnseg.copynumber.fit import NOT_ESTIMABLE, PurityFit, Solution, fit_purity
from cnseg.copynumber.levels import WHOLE_COVERAGE, can_centre, neutral_level, unlisted_bases
from cnseg.copynumber.likelihood import LEAST_RATIO, pool
from cnseg.copynumber.sex import Sex, infer_sex, median_on, pseudoautosomal
from cnseg.core.arrays import Bools, Floats
from cnseg.core.genome import SEX_CHROMOSOMES, Genome
from cnseg.core.profile import Profile
from cnseg.core.sample import Sample
from cnseg.core.segments import Segments
from cnseg.errors import InputError

#: Without probes, a segment's error is that of its markers at a good array's noise, or of a few if none are counted.
ASSUMED_NOISE, ASSUMED_MARKERS = 0.15, 50
#: Half of a human X, as a share of the genome.
MOST_OF_X = 0.025


@dataclass(frozen=True)
class SampleFit:
    """`neutral` is the log2 that gains and losses are measured from. The arrays have one value a segment.

    `change` is a segment's log2 less its unaltered level, and `germline` its copies in normal cells (NaN if unknown).
    `unlisted` is the length that a SEG of altered segments alone leaves out.
    """

    sample: Sample
    levels: Segments
    neutral: float
    unlisted: float
    fit: PurityFit
    sex: Sex
    change: Floats
    germline: Floats

    @property
    def compression(self) -> float:
        return self.sample.compression or 1.0

    @property
    def status(self) -> str:
        return self.fit.status

    @property
    def purity(self) -> float:
        return self.fit.best.purity

    @property
    def ploidy(self) -> float:
        return self.fit.best.ploidy

    @property
    def baseline_copies(self) -> int:
        return self.fit.best.baseline_copies

    @property
    def baseline(self) -> float:
        """The log2 of two copies."""
        return self.neutral if self.baseline_copies == 2 else float(self.expected("1", 2))

    def expected(self, chrom: str, copies: ArrayLike) -> Floats:
        """Return the log2 at which each copy number sits on a chromosome."""
        key = self.levels.genome.kind(chrom)
        germline = 1 if self.sex.germline(key) == 1 else 2
        ratio = 1 + (np.asarray(copies) * 2 / germline - self.baseline_copies) * self.fit.best.step
        return self.neutral + self.compression * (self.sex.offset(key) + np.log2(np.maximum(ratio, LEAST_RATIO)))


def _levels(segments: pd.DataFrame, profile: Profile | None, build: str | None) -> tuple[Segments, bool]:
    """Return the segments as arrays, and whether they are known to cover the whole profile."""
    codes, names = pd.factorize(segments["chrom"])
    genome = Genome.of(build, names.tolist())
    start, end = (segments[column].to_numpy(np.int64) for column in ("start", "end"))
    markers, log2 = (segments[column].to_numpy(np.float64) for column in ("probes", "log2"))
    # A segment runs from its first marker to its last, and so stands for one more gap than it spans.
    size = (end - start) * (1 + 1 / np.where(markers > 1, markers - 1, np.inf))
    error, whole = ASSUMED_NOISE / np.sqrt(np.where(markers >= 1, markers, ASSUMED_MARKERS)), False
    if profile is not None and len(profile) and len(segments):
        first, last = (profile.locate(segments["chrom"], position, genome.key) for position in (start, end))
        if not (seen := last > first).any():
            raise InputError(
                f"no segment of sample {profile.sample!r} covers any of its probes. "
                "Give the probes that were segmented, or leave --probes out."
            )
        error[seen] = profile.noise.errors(first[seen], last[seen])
        whole = bool((last - first).sum() >= WHOLE_COVERAGE * len(profile))
    keys = tuple(genome.key(str(name)) for name in names.tolist())
    return Segments(genome, keys, codes, start, end, size, log2, error), whole


@cache
def _pseudoautosomal_regions(genome: Genome) -> dict[str, list[tuple[int, int]]]:
    return {key: [(start, end) for chrom, start, end in genome.par.to_numpy(object) if chrom == key] for key in "XY"}


def _fit_autosomes(
    levels: Segments, whole: bool, sample: Sample, start: float | None
) -> tuple[float, float, PurityFit]:
    """Return the neutral level, the unlisted length and the purity."""
    # Without a build, 23 and 24 may yet be X and Y; another species just has two chromosomes fewer to go by.
    autosomes = levels.where(~levels.on("X", "Y", "M") & ~np.isin(levels.keys, ["23", "24"])[levels.chrom])
    if not len(autosomes.log2):
        given = sample.purity and PurityFit("given", Solution(sample.purity, round(sample.ploidy or 2), np.nan))
        return 0.0, 0.0, given or NOT_ESTIMABLE
    unlisted = 0.0 if whole else unlisted_bases(autosomes, levels.genome.sizes)
    centred = not unlisted and can_centre(autosomes)
    neutral = round(neutral_level(autosomes), 4) if centred else 0.0
    pieces = pool(autosomes, neutral, sample.compression or 1.0, unlisted)
    return neutral, unlisted, fit_purity(pieces, sample.purity, sample.ploidy, not can_centre(autosomes), start)


def _fit_sex(levels: Segments, change: Floats, paired: Bools, unlisted: float, best: Solution, sample: Sample) -> Sex:
    # X tells nothing without autosomes to stand beside, nor do a few pieces of it in a list of altered segments.
    listed = not unlisted or levels.size[levels.on("X")].sum() >= MOST_OF_X * (levels.size.sum() + unlisted)
    telling = ~paired & (listed and not levels.on("X", "Y").all())
    x, y = (median_on(key, levels, change, telling) for key in SEX_CHROMOSOMES)
    step = 0.0 if np.isnan(best.purity) else best.step
    return infer_sex(x, y, step, best.baseline_copies, sample.sex, sample.reference_sex)


def fit_sample(
    segments: pd.DataFrame, profile: Profile | None, sample: Sample, build: str | None, start: float | None = None
) -> SampleFit:
    """Fit one sample's segments, whose log2 must be finite. `start` is an earlier estimate of its purity."""
    levels, whole = _levels(segments, profile, build)
    compression, kinds = sample.compression or 1.0, [levels.genome.kind(key) for key in levels.keys]
    neutral, unlisted, fit = _fit_autosomes(levels, whole, sample, start)
    change = (levels.log2 - neutral) / compression
    paired = pseudoautosomal(levels, change, _pseudoautosomal_regions(levels.genome) if build else None)
    sex = _fit_sex(levels, change, paired, unlisted, fit.best, sample)

    offset = np.where(paired, 0, np.array([sex.offset(kind) for kind in kinds])[levels.chrom])
    germline = np.array([sex.germline(kind) for kind in kinds])[levels.chrom]
    germline[paired] = np.where(levels.on("X")[paired], 2, np.nan)  # references mask Y's copy, and X's speaks for both
    unmeasured = levels.on("Y") & (germline != 1)  # what is seen of a Y that may not be there is noise
    change = np.where(unmeasured, 0, change - offset) * compression
    return SampleFit(sample, levels, neutral, unlisted, fit, sex, change, germline)
