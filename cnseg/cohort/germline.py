"""Telling inherited variants and artefacts from somatic targets.

Tumours break their DNA at different places, so the events around a target nest like a pyramid. An inherited variant
or a run of bad probes has the same ends in everyone, and is often a gain in some samples and a loss in others.
"""

import numpy as np

from cnseg.cohort.events import UNIT, Events
from cnseg.core.arrays import Bools, Ints

SHARED, TWO_WAY = "shared_breakpoints", "gains_and_losses"
#: A pattern needs this many samples.
LEAST_SAMPLES = 3
#: Ends are shared if two carriers have the same one with this chance. Somatic ends agree too where probes are few.
SHARED_CHANCE = 0.2
#: Once this many variants are found, the cohort is plainly unfiltered, and weaker signs are believed: a spike that has
#: this share of its pyramid needs only this chance of agreeing, as variants with several alleles give.
UNFILTERED_VARIANTS, SPIKE_SHARE, SPIKE_CHANCE = 20, 0.8, 0.06
#: Two events are alike if they share this much of their joint span.
ALIKE_OVERLAP = 0.6
#: A variant goes both ways if the rarer direction has this share of the other's carriers.
TWO_WAY_SHARE = 0.2
#: In units of a common variant's greatest size: those in long repeats, which go both ways; and a target's pyramid.
TWO_WAY_SIZES, PYRAMID_SIZES = 4, 10
#: Variants of this share of that size are also judged on their own, since longer somatic events may lie over them.
TINY_SIZE = 0.1
#: A gain past this log2, and at least this share of that size, is an amplicon whose ends a coarse grid made equal.
AMPLICON_LOG2, AMPLICON_SIZE = 1.3, 0.2


def _samples(events: Events) -> int:
    return np.unique(events.sample).size


def _strongest(events: Events) -> Events:
    """Return each sample's highest-scoring event."""
    order = np.lexsort((-events.score, events.sample))
    return events[order[np.diff(events.sample[order], prepend=-1) != 0]]


def _agreement(places: Ints) -> float:
    """Return the chance that two of the places, drawn at random, are the same; 0 unless some place is common."""
    counts = np.unique(places, return_counts=True)[1]
    return float(counts @ (counts - 1)) / (places.size * (places.size - 1)) if counts.max() >= LEAST_SAMPLES else 0.0


def _spike_share(events: Events, size: float, small: int) -> float:
    """Return the score of the events up to `size`, as a share of that of the pyramid that they would be the tip of."""
    pyramid = events.score[events.length <= PYRAMID_SIZES * min(size, small)].sum()
    return float(events.score[events.length <= size].sum() / max(pyramid, 1))


class Screen:
    """Judges the summits of a cohort whose events, by sign, are `events`; `small` is a variant's greatest length.

    `known` is the number of variants that earlier rounds have found.
    """

    def __init__(self, events: dict[int, Events], small: int, known: int) -> None:
        self._unfiltered = known >= UNFILTERED_VARIANTS
        self._small, self._wide = small, TWO_WAY_SIZES * small
        self._short = {sign: found[found.length <= self._wide] for sign, found in events.items()}

    def __call__(self, events: Events, sign: int) -> tuple[str | None, Bools]:
        """Return the reason to set some of the events that cover a summit aside, and which they are."""
        for size in (self._small, self._wide, TINY_SIZE * self._small):
            suspect = events.length <= size
            if (share := _spike_share(events, size, self._small)) < 0.5:
                continue
            own = _strongest(events[suspect])
            shared = size <= self._small and self._shares_ends(own, sign, share)
            tests = {SHARED: shared, TWO_WAY: self._two_way(own, sign)}
            if any(tests.values()):
                return ",".join(reason for reason, holds in tests.items() if holds), suspect
        return None, suspect

    def _shares_ends(self, own: Events, sign: int, share: float) -> bool:
        agreement = (_agreement(own.start) + _agreement(own.end)) / 2
        if self._unfiltered and share >= SPIKE_SHARE:
            return agreement >= SPIKE_CHANCE
        high = sign > 0 and np.median(own.top) * UNIT > AMPLICON_LOG2
        return agreement >= SHARED_CHANCE and not (high and np.median(own.length) >= AMPLICON_SIZE * self._small)

    def _two_way(self, own: Events, sign: int) -> bool:
        start, end = own.typical_span()

        def alike(events: Events) -> int:
            shared = np.minimum(events.end, end) - np.maximum(events.start, start)
            return _samples(events[shared >= ALIKE_OVERLAP * (events.length + end - start - shared)])

        opposite = self._short[-sign]
        others = alike(opposite[slice(*np.searchsorted(opposite.start, [start - self._wide, end]))])
        return others >= max(LEAST_SAMPLES, TWO_WAY_SHARE * len(own)) and 2 * alike(own) >= len(own)
