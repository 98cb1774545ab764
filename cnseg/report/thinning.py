"""Choosing which probes of a dense profile to draw."""

import numpy as np

from cnseg.core.arrays import Floats, Ints, expand

#: A segment of up to this many probes keeps them all, while a quarter of the budget lasts.
SMALL_SEGMENT = 50
OUTLIER_SHARE = 0.02


def thin(log2: Floats, first: Ints, means: Floats, budget: int) -> Ints:
    """Return about `budget` probe indices, in order. Segment `i` begins at probe `first[i]`; `first[0]` is 0.

    Probes are taken evenly, so the cloud keeps its true spread. Every segment keeps at least one, so a one-probe event
    stays, and so do the probes furthest from their segment's mean, which may be an event that was not called.
    """
    if len(log2) <= budget:
        return np.arange(len(log2))
    sizes = np.diff(first, append=len(log2))
    floor = np.clip(budget // (4 * len(sizes)), 1, SMALL_SEGMENT)
    quota = np.minimum(sizes, np.maximum(floor, sizes * budget // len(log2)))
    segment, rank = expand(np.zeros_like(quota), quota)
    even = first[segment] + (2 * rank + 1) * sizes[segment] // (2 * quota[segment])
    distance = np.abs(log2 - np.repeat(np.nan_to_num(means), sizes))
    count = max(1, int(OUTLIER_SHARE * budget))
    kept = distance > np.partition(distance, -count - 1)[-count - 1]
    kept[even] = True
    return np.flatnonzero(kept)
