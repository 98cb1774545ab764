"""A cohort's segments as arrays: centred, in a fixed order, and with the gaps of event lists filled in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cnseg.cohort.axis import (
    SEX_LIMITED,
    SEX_LINKED,
    Axis,
    chromosome_keys,
    make_axis,
    spellings,
)
from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.genome import CENTRING_CHROMOSOMES, STRIDE, Genome

#: Germline variants and bad probes span at most this many bases, and this share of a chromosome.
SMALL_BASES, SMALL_SHARE = 500_000, 0.005
#: A sample lists only its events if it covers under half of what the cohort spans,
#: or leaves gaps and has next to nothing near 0.
EVENT_LIST_COVER, FULL_COVER, NEUTRAL_LOG2, NEUTRAL_SHARE = 0.5, 0.85, 0.1, 0.05
#: Changes are scaled up for normal cells by at most the inverse of this, since noise is scaled with them.
LEAST_TUMOUR_SHARE = 0.3
#: These lie beyond every cap on amplitude, and keep the arithmetic finite.
LEAST_RATIO, GREATEST_LOG2 = 1 / 16, 32


def weighted_quantiles(group: Ints, values: Floats, weights: Ints, size: int, share: float) -> Floats:
    """Return for each of `size` groups the highest value that `share` of its weight reaches; NaN if it is empty."""
    order = np.lexsort((-values, group))
    totals = np.bincount(group, weights, size).astype(np.int64)
    wanted = np.cumsum(totals) - totals + np.ceil(totals * share).astype(np.int64)
    found = np.searchsorted(np.cumsum(weights[order]), wanted)
    return np.where(totals > 0, np.append(values[order], np.nan)[found], np.nan)


@dataclass(frozen=True)
class Cohort:
    """Segments by sample and place; `level` is log2 against the sample's neutral level.

    `samples` has a row for each sample, by name: `tumour_share` (of the DNA), `compression`, `sex` and `event_list`.
    """

    axis: Axis
    samples: pd.DataFrame
    sample: Ints
    start: Ints
    end: Ints
    level: Floats

    @cached_property
    def opens(self) -> Bools:
        """Whether a row is the first of its sample on its chromosome."""
        return (np.diff(self.sample, prepend=-1) != 0) | (np.diff(self.start // STRIDE, prepend=-1) != 0)

    @property
    def small(self) -> int:
        return int(min(SMALL_BASES, SMALL_SHARE * self.axis.mean_length))

    @property
    def sex_linked(self) -> Bools:
        return self.axis.has_key(SEX_LINKED)[self.start // STRIDE]

    def in_tumour(self, level: Floats, base: Floats) -> Floats:
        """Return the log2 that the copies between `base` and `level` would give in pure tumour at its neutral level.

        So a copy counts the same whatever the purity, the platform's compression and the state of its arm.
        """
        share = np.maximum(self.samples["tumour_share"].to_numpy(), LEAST_TUMOUR_SHARE)[self.sample]
        compression = self.samples["compression"].to_numpy()[self.sample]
        ratio, base_ratio = (np.exp2(np.minimum(log2 / compression, GREATEST_LOG2)) for log2 in (level, base))
        return np.log2(np.maximum(1 + (ratio - base_ratio) / share, LEAST_RATIO))


def _event_lists(sample: Ints, length: Ints, log2: Floats, count: int, spanned: int, whole: int) -> tuple[Bools, bool]:
    """Tell which samples list only their events, and whether most do, so that silence beyond their span is neutral."""
    covered = np.bincount(sample, length, count)
    neutral = np.bincount(sample, length * (np.abs(log2) < NEUTRAL_LOG2), count)
    gappy = (covered < FULL_COVER * whole) & (neutral < NEUTRAL_SHARE * covered)
    return gappy | (covered < EVENT_LIST_COVER * spanned), bool(2 * gappy.sum() > np.count_nonzero(covered))


def _centred(cohort: Cohort) -> Cohort:
    """Subtract the sample table's neutral level, or else the autosomes' median. An event list keeps its zero."""
    autosomal, count = ~cohort.sex_linked, len(cohort.samples)
    median = weighted_quantiles(cohort.sample, cohort.level, (cohort.end - cohort.start) * autosomal, count, 0.5)
    median[np.bincount(cohort.sample[cohort.opens & autosomal], minlength=count) < CENTRING_CHROMOSOMES] = 0
    given = cohort.samples["neutral_log2"].to_numpy()
    centre = np.where(cohort.samples["event_list"], 0, np.where(np.isnan(given), median, given))
    return replace(cohort, level=np.round(cohort.level - centre[cohort.sample], 6))


def _filled(cohort: Cohort) -> Cohort:
    """Add a neutral segment wherever an event list is silent."""
    listed = cohort.samples["event_list"].to_numpy()
    rows, owners, axis = listed[cohort.sample], np.flatnonzero(listed), cohort.axis
    sample = np.concatenate([cohort.sample[rows], np.repeat(owners, axis.low.size)])
    start = np.concatenate([cohort.end[rows], np.tile(axis.low, owners.size)])
    end = np.concatenate([cohort.start[rows], np.tile(axis.high, owners.size)])
    sample, start, end = np.sort(sample), start[np.lexsort((start, sample))], end[np.lexsort((end, sample))]
    gap = end > start
    added = (sample[gap], start[gap], end[gap], np.zeros(gap.sum()))
    known = (cohort.sample, cohort.start, cohort.end, cohort.level)
    return _ordered(axis, cohort.samples, *map(np.concatenate, zip(known, added, strict=True)))


def _ordered(axis: Axis, samples: pd.DataFrame, *columns: np.ndarray) -> Cohort:
    order = np.lexsort((columns[1], columns[0]))
    return Cohort(axis, samples, *(column[order] for column in columns))


def make_cohort(segments: pd.DataFrame, samples: pd.DataFrame, genome: Genome | None) -> Cohort:
    """Gather measured segments. `samples` is indexed by name, and has `neutral_log2` besides Cohort's columns."""
    codes, spelled = pd.factorize(segments["chrom"])
    keys = chromosome_keys(spelled, genome)
    names = spellings(keys)
    index = {key: place for place, key in enumerate(names)}
    chrom = np.array([index[keys[name]] if name in keys else -1 for name in spelled], dtype=np.int64)[codes]
    sample = samples.index.get_indexer(pd.Index(segments["sample"])).astype(np.int64)
    # What a sample without a Y shows there is noise, so a Y counts only where it is known to exist.
    limited = np.isin(chrom, [index[key] for key in SEX_LIMITED if key in index])
    kept = (chrom >= 0) & (~limited | (samples["sex"] == "XY").to_numpy()[sample])
    sample, chrom = sample[kept], chrom[kept]
    start, end = (segments[column].to_numpy(np.int64)[kept] for column in ("start", "end"))
    log2 = segments["log2"].to_numpy(np.float64)[kept]

    low, high = np.full(len(names), STRIDE - 1), np.zeros(len(names), dtype=np.int64)
    np.minimum.at(low, chrom, start)
    np.maximum.at(high, chrom, end)
    low = np.minimum(low, np.maximum(high - 1, 0))
    whole = np.array([genome.sizes[key] for key in names], dtype=np.int64) if genome else high
    listed, mostly = _event_lists(sample, end - start, log2, len(samples), int((high - low).sum()), int(whole.sum()))
    if mostly:
        low, high = np.zeros_like(low), np.maximum(high, whole)
    axis = make_axis(names, low, np.maximum(high, low + 1), genome)
    origin = chrom * STRIDE
    cohort = _ordered(axis, samples.assign(event_list=listed), sample, origin + start, origin + end, log2)
    cohort = _centred(cohort)
    return _filled(cohort) if listed.any() else cohort
