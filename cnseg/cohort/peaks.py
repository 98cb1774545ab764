"""Peaks of the summed score on one chromosome: peeling them off, and bounding where each one's target lies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cnseg.cohort.events import Events, piled, sample_steps
from cnseg.cohort.mask import Mask
from cnseg.core.arrays import Bools, Ints

#: Probes respond unevenly along an amplicon in the same way in every sample, which no cohort size averages away.
BIAS_SHARE = 0.15
#: A carrier's events within this many times a germline variant's greatest size are pieces of one rearrangement.
REACH_SIZES = 4
#: Bounds reach at least this share of that size past the peak, since a deletion need not hit all of its gene.
GENE_SIZE = 0.1
#: Given the events that cover a summit, and their sign: why some are suspect (or None), and which.
Judge = Callable[[Events, int], tuple[str | None, Bools]]


@dataclass(frozen=True)
class Peak:
    """A highest plateau, the rows of the landscape's events that went with it, and their samples.

    A `reason` sets it aside.
    """

    landscape: "Landscape"
    start: int
    end: int
    score: int
    rows: Ints
    carriers: Ints
    reason: str | None


class Landscape:
    """One direction's events on one chromosome, summed over the cells between their ends. `open` cells are unmasked."""

    def __init__(self, events: Events, sign: int, mask: Mask, small: int) -> None:
        self.events, self.sign, self._small = events, sign, small
        ends = np.concatenate([events.start, events.end])
        self.edges, cell = np.unique(np.append(ends, mask.edges_within(ends.min(), ends.max())), return_inverse=True)
        self.first, self.after = cell[: len(events)], cell[len(events) : ends.size]
        self.open = mask.covered(self.edges[:-1], self.edges[1:]) == 0

    def summed(self, rows: Ints | Bools | slice = slice(None)) -> Ints:
        return piled(self.first[rows], self.after[rows], self.events.score[rows], self.edges.size - 1)

    def _explained(self, over: Ints, left: Bools, start: int, end: int) -> Ints:
        """Return the events `over` a peak, and their samples' others close by, as pieces of one rearrangement."""
        events, reach = self.events, REACH_SIZES * self._small
        near = np.flatnonzero(left & (events.start < end + reach) & (events.end > start - reach))
        return near[np.isin(events.sample[near], events.sample[over])]

    def peel(self, judges: Sequence[Judge]) -> Iterator[Peak]:
        """Yield the highest peak, take away the events that it accounts for, and so on. Scores never rise.

        If a judge finds some of the events suspect, they alone go, and the rest may form a peak of their own.
        """
        events = self.events
        score, left = self.summed() * self.open, np.ones(len(events), dtype=bool)
        while (height := int(score[summit := int(score.argmax())])) > 0:
            over = np.flatnonzero(left & (self.first <= summit) & (summit < self.after))
            width = int(np.append(self.open[summit : self.after[over].min()], False).argmin())
            start, end = int(self.edges[summit]), int(self.edges[summit + width])
            verdicts = (judge(events[over], self.sign) for judge in judges)
            reason, suspect = next((verdict for verdict in verdicts if verdict[0]), (None, None))
            rows = over[suspect] if reason else self._explained(over, left, start, end)
            yield Peak(self, start, end, height, rows, np.unique(events.sample[rows]), reason)
            low, high = self.first[rows].min(), self.after[rows].max()
            score[low:high] -= piled(self.first[rows] - low, self.after[rows] - low, events.score[rows], high - low)
            left[rows] = False

    def bounds(self, peak: Peak, free: Bools, z_score: float) -> tuple[int, int]:
        """Return the stretch around a peak where its own and the `free` events score not surely less than at it.

        The drop from the peak to a place is a sum over samples, so its variance is the sum of their squared drops.
        The stretch ends where the drop passes `z_score` standard errors, or half of the peak's own score is gone.
        """
        summit = int(np.searchsorted(self.edges, peak.start))
        own = self.summed(peak.rows)
        near = np.flatnonzero(2 * own >= own[summit])
        low, high = near[0], near[-1] + 1
        rows = free.copy()
        rows[peak.rows] = True
        rows &= (self.after > low) & (self.first < high)
        events = self.events[rows]
        sample, position, level = sample_steps(events)
        at_peak = np.bincount(events.sample, events.score * events.covering(peak.start))
        steps = (level - at_peak[sample]) ** 2 - (np.append(0, level[:-1]) - at_peak[sample]) ** 2
        cell = np.searchsorted(self.edges, position)
        variance = at_peak @ at_peak + np.cumsum(np.bincount(cell, steps, self.edges.size))
        allowed = np.maximum(z_score * np.sqrt(variance[low:high]), BIAS_SHARE * own[summit])
        score = self.summed(rows)
        lower = low + np.flatnonzero(score[summit] - score[low:high] > allowed)
        start, end = lower[lower < summit].max(initial=low - 1) + 1, lower[lower > summit].min(initial=high)
        margin = int(GENE_SIZE * self._small)
        return (
            int(np.clip(peak.start - margin, self.edges[0], self.edges[start])),
            int(max(self.edges[end], min(peak.end + margin, self.edges[-1]))),
        )
