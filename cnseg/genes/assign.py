"""The segment that speaks for each gene, and the genes that each segment or region holds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cnseg.core.arrays import Bools, Floats, Ints, expand
from cnseg.core.profile import Profile
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.errors import InputError
from cnseg.genes.index import GeneIndex

#: One probe alone does not overrule the rest of a gene.
SUPPORTING_PROBES = 2
#: The widest gap between probes across which a call holds for a gene without any, from a deep loss to an amplification.
#: Those two are mostly focal, so two probes far apart that agree say little of what lies between them.
WIDEST_GAPS = (2_000_000, 10_000_000, 10_000_000, 10_000_000, 2_000_000)
NEUTRAL = CALL_NAMES.index("neutral")
_CALLS = pd.Index(CALL_NAMES)


class ProbeLine:
    """A sample's probes on the line of a `GeneIndex`."""

    def __init__(self, index: GeneIndex, profile: Profile) -> None:
        origin = np.repeat(index.origins_of(profile.chromosomes), np.diff(profile.offsets))
        low = origin + profile.start
        self._rows = np.argsort(low, kind="stable")
        self._low, high = low[self._rows], (origin + profile.end)[self._rows]
        self._reach = np.maximum.accumulate(high)
        self._middles = np.sort((self._low + high) // 2, kind="stable")

    def overlapping(self, low: Ints, high: Ints) -> tuple[Ints, Ints]:
        """Return the profile's index of the first probe that overlaps each span, and how many do."""
        first = np.searchsorted(self._reach, low, side="right")
        return np.append(self._rows, 0)[first], np.maximum(np.searchsorted(self._low, high) - first, 0)

    def gap_around(self, low: Ints, high: Ints) -> tuple[Ints, Ints]:
        """Return the ends of the stretch without probes that holds each span; an empty one if a probe overlaps it."""
        after, far = np.searchsorted(self._reach, low, side="right"), np.iinfo(np.int64).max
        begins = np.where(after > 0, self._reach[after - 1], -far)
        ends = np.where(after < len(self._low), self._low.take(after, mode="clip"), far)
        return np.where(ends < high, low, begins), np.where(ends < high, low, ends)

    def centred_in(self, low: Ints, high: Ints) -> Bools:
        """Tell whether each span holds the middle of a probe."""
        return np.searchsorted(self._middles, high) > np.searchsorted(self._middles, low)


@dataclass(frozen=True)
class Segments:
    """One sample's segments, never overlapping. `level` runs from -2 for a deep loss to 2; NaN is no call."""

    low: Ints
    high: Ints
    level: Floats
    log2: Floats
    probes: Floats

    @classmethod
    def of(cls, index: GeneIndex, calls: pd.DataFrame) -> "Segments":
        """Take one sample's calls."""
        origin, code = index.origins(calls["chrom"]), _CALLS.get_indexer(pd.Index(calls["call"]))
        low, high = origin + calls["start"].to_numpy(np.int64), origin + calls["end"].to_numpy(np.int64)
        order = np.argsort(low)
        if len(clashes := order[1:][low[order][1:] < high[order][:-1]]):
            row = calls.iloc[clashes[0]]
            raise InputError(f"calls of sample {row['sample']!r} overlap at {row['chrom']}:{row['start'] + 1:,}.")
        level = np.where(code < 0, np.nan, code - NEUTRAL)
        return cls(low, high, level, calls["log2"].to_numpy(np.float64), calls["probes"].to_numpy(np.float64))


def overlaps(index: GeneIndex, segments: Segments, probes: ProbeLine | None) -> tuple[Ints, Ints]:
    """Return the gene and the segment of every overlap, in order of gene, but none for a gene in too wide a gap."""
    order = np.argsort(segments.low, kind="stable")
    first = np.searchsorted(segments.high[order], index.low, side="right")
    gene, rank = expand(first, np.searchsorted(segments.low[order], index.high))
    segment = order[rank]
    if probes is None:
        return gene, segment
    low, high = probes.gap_around(index.low[gene], index.high[gene])
    gap = np.minimum(high, segments.high[segment]) - np.maximum(low, segments.low[segment])
    seen = gap <= np.take(WIDEST_GAPS, np.nan_to_num(segments.level[segment]).astype(np.int64) + NEUTRAL)
    return gene[seen], segment[seen]


def choose_segments(
    index: GeneIndex, segments: Segments, pairs: tuple[Ints, Ints], probes: ProbeLine | None
) -> tuple[Ints, Bools]:
    """Return each gene's segment (-1 if it has none), and whether a breakpoint splits the gene.

    A split gene takes its most extreme well-supported segment. Support is, first, a probe inside the gene, and second,
    more than one probe. Extreme is the strongest call, then the furthest log2. A tie goes to the longer overlap.
    """
    gene, segment = pairs
    chosen = np.full(index.size, -1)
    chosen[gene] = segment
    split = np.bincount(gene, minlength=index.size) > 1
    gene, segment = gene[split[gene]], segment[split[gene]]
    low, high = np.maximum(index.low[gene], segments.low[segment]), np.minimum(index.high[gene], segments.high[segment])
    level = np.nan_to_num(segments.level[segment])
    ranks = (
        high - low,
        np.sign(level) * np.nan_to_num(segments.log2[segment]),
        np.abs(level),
        ~(segments.probes[segment] < SUPPORTING_PROBES),
        probes.centred_in(low, high) if probes else np.zeros(len(gene)),
        np.isfinite(segments.level[segment]),
        gene,
    )
    order = np.lexsort(ranks)
    best = order[np.diff(gene[order], append=-1) != 0]
    chosen[gene[best]] = segment[best]
    return chosen, split


def joined_names(index: GeneIndex, gene: Ints, owner: Ints, owners: int) -> list[str]:
    """Return the comma-separated genes of each of `owners` rows, keeping the order of the pairs."""
    order = np.argsort(owner, kind="stable")
    names, edges = index.names[gene[order]].tolist(), np.searchsorted(owner[order], np.arange(owners + 1)).tolist()
    return [",".join(dict.fromkeys(names[edges[row] : edges[row + 1]])) for row in range(owners)]


def distances(index: GeneIndex, gene: Ints, low: Ints | int, high: Ints | int) -> Ints:
    """Return the bases between genes and spans of the line; 0 where they overlap or touch."""
    return np.maximum(np.maximum(index.low[gene] - high, low - index.high[gene]), 0)


def by_support(index: GeneIndex, gene: Ints, peak_low: Ints, peak_high: Ints) -> Ints:
    """Order genes by their distance from the peak, and those within it by their distance from its middle."""
    middle = (peak_low + peak_high) // 2
    return np.lexsort((distances(index, gene, middle, middle), distances(index, gene, peak_low, peak_high)))
