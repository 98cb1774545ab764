"""How far each arm of each sample has moved as a whole: the level from which its focal events are measured."""

import numpy as np

from cnseg.cohort.cohort import Cohort
from cnseg.core.arrays import Bools, Floats, Ints


def reached(group: Ints, values: Floats, weights: Ints, size: int, fraction: float) -> Floats:
    """Return for each of `size` groups the highest value that `fraction` of its weight reaches; NaN if it is empty."""
    order = np.lexsort((-values, group))
    totals = np.bincount(group, weights, size).astype(np.int64)
    wanted = np.cumsum(totals) - totals + np.ceil(totals * fraction).astype(np.int64)
    found = np.searchsorted(np.cumsum(weights[order]), wanted)
    return np.where(totals > 0, np.append(values[order], np.nan)[found], np.nan)


class ArmLevels:
    """A cohort's segments cut to its arms. Matrices are by sample and arm, with NaN where there is no segment."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort, axis = cohort, cohort.axis
        self._shape = (len(cohort.samples), len(axis.arms))
        self._left, self._right = axis.arm_at(cohort.start), axis.arm_at(cohort.end - 1)
        crossing = np.flatnonzero(self._left != self._right)
        row, arm = np.append(np.arange(cohort.start.size), crossing), np.append(self._left, self._right[crossing])
        low, high = (axis.arms[column].to_numpy(np.int64) for column in ("start", "end"))
        self._start, self._end = (np.clip(side[row], low[arm], high[arm]) for side in (cohort.start, cohort.end))
        self._cell, self._level = cohort.sample[row] * len(axis.arms) + arm, cohort.level[row]
        self._length = self._end - self._start
        self._cells = len(cohort.samples) * len(axis.arms)
        self._median = self._reached(1, 0.5)

    def _reached(self, sign: int, share: float) -> Floats:
        """Return the highest value of `sign` times the level that `share` of an arm reaches."""
        levels = reached(self._cell, sign * self._level, self._length, self._cells, share)
        return levels.reshape(self._shape)

    def _span(self, pieces: Bools) -> Floats:
        """Return the distance from the first of some pieces to the last."""
        low, high = np.full(self._cells, np.iinfo(np.int64).max), np.zeros(self._cells, dtype=np.int64)
        np.minimum.at(low, self._cell[pieces], self._start[pieces])
        np.maximum.at(high, self._cell[pieces], self._end[pieces])
        return np.maximum(high - low, 0).reshape(self._shape).astype(np.float64)

    def broad(self, sign: int, focal_share: float) -> Floats:
        """Return for each segment how far its arm as a whole has moved in this direction, or 0.

        That is the level which `focal_share` of the arm reaches. It is the median if the change spans that share
        though other events interrupt it, or if the other arm has it too. A sex chromosome's median always counts, so
        the sample's sex is never an event.
        """
        cohort, median = self._cohort, np.fmax(sign * self._median, 0)
        chrom = cohort.axis.arms["chrom"].to_numpy(np.int64)
        moved = (2 * sign * self._level >= median.ravel()[self._cell]) & (self._length > cohort.axis.small)
        whole = self._span(moved) >= focal_share * self._span(self._length > 0)
        levels = np.where(whole | cohort.axis.sex_linked[chrom], median, np.fmax(self._reached(sign, focal_share), 0))
        short = np.flatnonzero(np.diff(chrom) == 0)
        for arm in (short, short + 1):
            levels[:, arm] = np.maximum(levels[:, arm], np.minimum(median[:, short], median[:, short + 1]))
        return np.maximum(levels[cohort.sample, self._left], levels[cohort.sample, self._right])
