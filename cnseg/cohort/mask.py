"""The places that the user wants ignored, on the cohort's axis."""

import numpy as np
import pandas as pd

from cnseg.cohort.axis import Axis
from cnseg.core.arrays import Ints
from cnseg.core.genome import STRIDE, chromosome_key, human_key


class Mask:
    """A union of intervals. `bed` has `chrom start end`; rows on chromosomes that the cohort lacks are passed over."""

    def __init__(self, bed: pd.DataFrame | None, axis: Axis) -> None:
        start = end = np.zeros(0, dtype=np.int64)
        if bed is not None:
            index = {key: place for place, key in enumerate(axis.keys)}
            codes, names = pd.factorize(bed["chrom"])
            places = [index.get(chromosome_key(name), index.get(human_key(name), -1)) for name in names]
            chrom = np.array(places, dtype=np.int64)[codes]
            start, end = (
                np.sort((chrom * STRIDE + np.minimum(bed[side].to_numpy(np.int64), STRIDE - 1))[chrom >= 0])
                for side in ("start", "end")
            )
        opens = np.append(True, start[1:] > end[:-1])[: start.size]
        # An empty interval before the axis gives every place one that starts no later.
        self._start, self._end = np.append(-1, start[opens]), np.append(-1, end[np.roll(opens, -1)])
        self._before = np.cumsum(self._end - self._start) - (self._end - self._start)

    def _up_to(self, position: Ints) -> Ints:
        last = np.searchsorted(self._start, position, side="right") - 1
        return self._before[last] + np.minimum(position, self._end[last]) - self._start[last]

    def covered(self, start: Ints, end: Ints) -> Ints:
        """Return how many bases of each stretch are masked."""
        return self._up_to(end) - self._up_to(start)

    def edges_within(self, start: int, end: int) -> Ints:
        edges = np.concatenate([self._start, self._end])
        return edges[(edges > start) & (edges < end)]
