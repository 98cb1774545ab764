"""A run of cleaned values with their precision, and the steps that every segmenter and the bootstrap share.

A segmentation is an array of `edges`: probe indices that rise from 0 to n, every chromosome's offset among them.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cnseg.core.arrays import FloatMatrix, Floats, Ints
from cnseg.core.workers import ordered_map
from cnseg.segment.codebook import NO_LEVELS, find_levels, shrunken
from cnseg.segment.waves import Waves

PATH_PENALTY = 4.0  # nats for a cut in the first search: low, so that it proposes every event worth weighing
COMMON_LEVELS, SPREAD_LEVELS = 32, 32
LONE_ODDS, ODDS_FOR_EACH = 0.05, 0.006  # false breakpoints at a new level that a sample is allowed
LOOSE_RATE = 1 / 200  # false breakpoints for each probe at which candidates are still worth placing


def naming_price(among: int) -> float:
    """Return the evidence in nats that a breakpoint needs in a sample with `among` others."""
    return -float(np.log(LONE_ODDS + ODDS_FOR_EACH * among))


def prefix_sums(values: Floats) -> Floats:
    """Return the sums of the first 0, 1, ... n values."""
    sums = np.empty(len(values) + 1)
    sums[0] = 0
    np.cumsum(values, out=sums[1:])
    return sums


@dataclass(frozen=True)
class Series:
    """`ease[i]` is the log prior odds of a cut before probe i, against a typical place; minus infinity forbids it.

    `tails` is one over the degrees of freedom of Student's t for one probe: 0 for normal noise. `levels` is the
    codebook of familiar levels.
    """

    values: Floats
    precision: Floats
    ease: Floats
    offsets: Ints
    tails: float
    weights: Floats
    totals: Floats
    levels: FloatMatrix

    @classmethod
    def of(cls, values: Floats, precision: Floats, ease: Floats, offsets: Ints, tails: float = 0.0) -> "Series":
        return cls(
            values, precision, ease, offsets, tails, prefix_sums(precision), prefix_sums(precision * values), NO_LEVELS
        )

    def __len__(self) -> int:
        return len(self.values)

    def means(self, first: Ints, last: Ints) -> Floats:
        """Return the precision-weighted mean of each run of probes `first:last`."""
        return (self.totals[last] - self.totals[first]) / (self.weights[last] - self.weights[first])

    def variances(self, waves: Waves, first: Ints, last: Ints) -> Floats:
        """Return the variance of each such mean."""
        return waves.inflation(last - first) / (self.weights[last] - self.weights[first])

    def expected_levels(self, waves: Waves, edges: Ints) -> Floats:
        """Return the segments' means, each drawn towards the familiar level that it may be at."""
        means = self.means(edges[:-1], edges[1:])
        return shrunken(self.levels, means, self.variances(waves, edges[:-1], edges[1:])) if len(self.levels) else means

    def familiar_with(self, waves: Waves, edges: Ints) -> "Series":
        """Return the series with a codebook of the levels at which these segments cluster."""
        first, last = edges[:-1], edges[1:]
        return replace(self, levels=find_levels(self.means(first, last), self.variances(waves, first, last)))

    def residuals(self, edges: Ints) -> Floats:
        """Return the standardized distances from the segment means."""
        return (self.values - np.repeat(self.means(edges[:-1], edges[1:]), np.diff(edges))) * np.sqrt(self.precision)

    def propose(self, threads: int = 1) -> Ints:
        """Return generous candidate edges: the best path through a grid of levels, as if the noise were white."""
        from cnseg.segment.kernels.viterbi import best_path

        grid = self._levels()

        def search(bounds: tuple[int, int]) -> Ints:
            span = slice(*bounds)
            return span.start + best_path(self.values[span], self.precision[span], self.ease[span], grid, PATH_PENALTY)

        return np.concatenate([[0], *ordered_map(search, pairwise(self.offsets.tolist()), threads)])

    def _levels(self) -> Floats:
        """Half of the levels follow the local means, so that they are dense where the data are; half span the range."""
        width = min(8, len(self))
        first = np.arange(0, len(self) - width + 1, max(1, len(self) // 2048))
        local = np.sort(self.means(first, first + width))
        common = local[((np.arange(COMMON_LEVELS) + 0.5) * len(local) / COMMON_LEVELS).astype(np.int64)]
        centre, scale = local[len(local) // 2], 3 * np.sqrt(len(self) / self.weights[-1])
        low, high = np.arcsinh((np.array([self.values.min(), self.values.max()]) - centre) / scale)
        return np.append(common, centre + scale * np.sinh(np.linspace(low, high, SPREAD_LEVELS)))

    def evidence(self, waves: Waves, edges: Ints) -> Floats:
        """Return minus the log of the number of breakpoints as strong as each edge that noise would give."""
        from cnseg.segment.kernels.merge import weigh

        return weigh(self.weights, self.totals, self.ease, waves.curve, self.tails, self.levels, edges, self.offsets)

    def positions(self, waves: Waves, edges: Ints, move: bool = False) -> Ints:
        """Return the lower bound, median and upper bound of each edge's position, as three columns."""
        from cnseg.segment.kernels.place import place

        arrays = (self.values, self.precision, self.weights, self.expected_levels(waves, edges), self.ease)
        return place(*arrays, waves.local, edges, self.offsets, move)

    def settle(self, waves: Waves, edges: Ints, *thresholds: float) -> Ints:
        """For each threshold in turn, merge away the edges with less evidence and place the rest anew."""
        for threshold in thresholds:
            kept = edges[self.evidence(waves, edges) >= threshold]
            edges = np.ascontiguousarray(self.positions(waves, kept, move=True)[:, 1])
        return edges

    def prune(self, waves: Waves, edges: Ints, among: int) -> Ints:
        """Keep and place the edges that shorten the description: those whose evidence pays for naming them.

        One of many breakpoints takes less to name than a lone one, so a weak event passes `among` others.
        """
        price = naming_price(among)
        return self.settle(waves, edges, price - 2.5, price)

    @property
    def loose(self) -> float:
        """The evidence below which a candidate is plainly noise."""
        return -float(np.log(max(LOOSE_RATE * len(self), 5)))
