"""Telling a target near a chromosome's end from the events that pile up at every end.

One break is enough for an event that runs to the end, where any other needs two. So ends are covered more often than
the rest of the genome, and a peak that rests on such events is compared with the other ends.
"""

from functools import cache

import numpy as np

from cnseg.cohort.cohort import Cohort
from cnseg.cohort.events import SIGNS, Events
from cnseg.cohort.null import ChanceAtTips, shifted
from cnseg.core.arrays import Bools, Ints
from cnseg.core.genome import STRIDE

AT_TIP = "chromosome_end"
#: A peak rests on the events that run to an end if they give this share of its score.
TIP_SHARE = 0.25
#: With fewer ends than this, there are too few others to compare with.
LEAST_TIPS = 10
#: A peak is set aside if chance would give this many ends one as high.
ORDINARY = 0.5


class TipScreen:
    """Judges the summits of a cohort whose events, by sign, are `events`."""

    def __init__(self, events: dict[int, Events], cohort: Cohort) -> None:
        self._events, self._axis, self._reach = events, cohort.axis, cohort.small
        self._count = 2 * len(cohort.axis.keys)
        self._inside = {
            sign: shifted(found[self._tips(found) < 0], cohort.axis.length) for sign, found in events.items()
        }
        self._null = cache(self._null_at)

    def _null_at(self, sign: int, distance: int) -> ChanceAtTips:
        """Return the null for the places at this distance from an end."""
        events = self._events[sign]
        events = events[(self._tips(events) >= 0) & (events.length >= distance)]
        return ChanceAtTips(events, self._tips(events), self._count, self._inside[sign])

    def _tips(self, events: Events) -> Ints:
        """Return the number of the end that each event runs to, or -1."""
        chrom = events.start // STRIDE
        first = events.start <= self._axis.low[chrom] + self._reach
        last = events.end >= self._axis.high[chrom] - self._reach
        return np.where(first | last, 2 * chrom + last, -1)

    def __call__(self, events: Events, sign: int) -> tuple[str | None, Bools]:
        """Return the reason to set some of the events that cover a summit aside, and which they are."""
        bound, score = self._tips(events) >= 0, int(events.score.sum())
        if self._count < LEAST_TIPS or events.score[bound].sum() < TIP_SHARE * score:
            return None, bound
        distance = 1 << int(np.log2(events.length[bound].min()))  # rounded down, so that peaks share their nulls
        return AT_TIP if len(SIGNS) * self._null(sign, distance).reaching(score) > ORDINARY else None, bound
