"""The search for focal regions: screen out germline variants, learn the null from the rest, peel, and bound."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from cnseg.cohort.broad import ArmLevels
from cnseg.cohort.cohort import Cohort
from cnseg.cohort.events import SIGNS, Events, focal_events
from cnseg.cohort.germline import Screen
from cnseg.cohort.mask import Mask
from cnseg.cohort.null import LEAST_PROBABILITY, ChancePeaks, step_up
from cnseg.cohort.peaks import Judge, Landscape, Peak
from cnseg.cohort.tips import AT_TIP, TipScreen
from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.genome import STRIDE
from cnseg.specs.recurrent import RecurrentOptions

MASKED = "masked"
#: An event is set aside when this share of it is masked.
MASKED_SHARE = 0.5
#: Peeling goes on while a peak could pass this rate, or the user's, with this many more peaks to lower its q-value.
PEELED_FDR, LOOK_AHEAD = 0.25, 4
#: Germline variants inflate the null, so it is learnt again without them, which may bring more of them to light.
ROUNDS = 4


@dataclass(frozen=True)
class Region:
    """A peak with its confidence bounds, its q-value, and the samples that have a focal event over it."""

    peak: Peak
    start: int
    end: int
    q_value: float
    carriers: Ints


def _landscapes(events: dict[int, Events], mask: Mask, small: int) -> Iterator[Landscape]:
    for sign, found in events.items():
        for first, after in pairwise(np.flatnonzero(np.diff(found.start // STRIDE, prepend=-1, append=-1))):
            yield Landscape(found[first:after], sign, mask, small)


class Search:
    """One peeling of the whole genome, strongest first, into `peaks` and the `suspects` that `judges` name."""

    def __init__(
        self, landscapes: list[Landscape], nulls: dict[int, ChancePeaks], judges: list[Judge], fdr: float
    ) -> None:
        self.landscapes, self._nulls, self._fdr = landscapes, nulls, fdr
        self.peaks: list[Peak] = []
        self.suspects: list[Peak] = []
        peelings = (((self._expected(peak), peak) for peak in landscape.peel(judges)) for landscape in landscapes)
        for expected, peak in heapq.merge(*peelings, key=lambda pair: pair[0]):
            if expected > max(fdr, PEELED_FDR) * (len(self.peaks) + LOOK_AHEAD):
                break
            if peak.reason:
                self.suspects.append(peak)
            elif peak.carriers.size > 1:
                self.peaks.append(peak)
        self._chance = np.array([self._expected(peak) for peak in self.peaks])
        self._q_values = step_up(self._chance)

    def _expected(self, peak: Peak) -> float:
        """How many peaks as surprising chance gives, counting gains and losses."""
        return len(SIGNS) * float(self._nulls[peak.landscape.sign].reaching(peak.score))

    def q_values(self, sign: int, score: Ints | int) -> Floats:
        """Return the least false discovery rate at which a peak of this score would be listed."""
        expected = len(SIGNS) * self._nulls[sign].reaching(score)
        stronger = np.searchsorted(self._chance, expected, side="right")
        weaker = np.append(self._q_values, 1.0)[stronger]
        return np.minimum(np.maximum(expected / np.maximum(stronger, 1), LEAST_PROBABILITY), weaker)

    def _q_value(self, peak: Peak) -> float:
        return float(self.q_values(peak.landscape.sign, peak.score))

    def _events_besides(self, peaks: list[Peak]) -> dict[Landscape, Bools]:
        left = {landscape: np.ones(len(landscape.events), dtype=bool) for landscape in self.landscapes}
        for peak in peaks:
            left[peak.landscape][peak.rows] = False
        return left

    def regions(self, confidence: float) -> list[Region]:
        """Return the significant peaks, each bounded without the others' events, and none inside a stronger one."""
        passed = [peak for peak in self.peaks if self._q_value(peak) <= self._fdr]
        free, clean = self._events_besides([*passed, *self.suspects]), self._events_besides(self.suspects)
        z_score = NormalDist().inv_cdf(confidence)  # one-sided: a target can fall off only the side that it lies on
        regions: dict[Landscape, list[Region]] = defaultdict(list)
        for peak in passed:
            landscape, events = peak.landscape, peak.landscape.events
            if not any(other.start < peak.end and peak.start < other.end for other in regions[landscape]):
                start, end = landscape.bounds(peak, free[landscape], z_score)
                carriers = np.unique(events.sample[clean[landscape] & events.covering(peak.start)])
                regions[landscape].append(Region(peak, start, end, self._q_value(peak), carriers))
        return [region for found in regions.values() for region in found]

    def set_aside(self, peaks: list[Peak]) -> list[Region]:
        """Return those of `peaks` that would have been listed, each as wide as its typical event."""
        regions = []
        for peak in peaks:
            if (q_value := self._q_value(peak)) <= self._fdr:
                events = peak.landscape.events[peak.rows]
                start, end = events[events.covering(peak.start)].typical_span()
                regions.append(Region(peak, start, end, q_value, peak.carriers))
        return regions

    def unsuspected(self, events: dict[int, Events]) -> dict[int, Events]:
        """Return the `events` that the landscapes were made of, less the suspect ones."""
        kept = self._events_besides(self.suspects)
        parts = {sign: [rows for landscape, rows in kept.items() if landscape.sign == sign] for sign in events}
        return {sign: found[np.concatenate(parts[sign])] if len(found) else found for sign, found in events.items()}


def find_regions(
    cohort: Cohort, arms: ArmLevels, mask: Mask, options: RecurrentOptions
) -> tuple[list[Region], list[Region], Search]:
    """Return the regions, those set aside, and the last search, whose landscapes are the score track."""
    found = focal_events(cohort, arms, options.min_amplitude, options.focal_share)
    hidden = {sign: mask.covered(e.start, e.end) >= MASKED_SHARE * e.length for sign, e in found.items()}
    events = unmasked = {sign: found[sign][~hidden[sign]] for sign in SIGNS}
    length = cohort.axis.length - int(mask.covered(cohort.axis.low, cohort.axis.high).sum())
    excluded: list[Region] = []
    tips = TipScreen(unmasked, cohort)
    for _ in range(ROUNDS):
        nulls = {sign: ChancePeaks(events[sign], length) for sign in SIGNS}
        variants = sum(region.peak.reason != AT_TIP for region in excluded)
        judges: list[Judge] = [tips] if options.keep_germline else [Screen(unmasked, cohort.small, variants), tips]
        search = Search(list(_landscapes(events, mask, cohort.small)), nulls, judges, options.region_fdr)
        excluded += search.set_aside(search.suspects)
        if not search.suspects:
            break
        events = search.unsuspected(events)
    landscapes = _landscapes({sign: found[sign][hidden[sign]] for sign in SIGNS}, Mask(None, cohort.axis), 0)
    masked = Search(list(landscapes), nulls, [], options.region_fdr)
    excluded += masked.set_aside([replace(peak, reason=MASKED) for peak in masked.peaks])
    return search.regions(options.region_confidence), excluded, search
