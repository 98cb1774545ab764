"""How far each arm of each sample has moved as a whole."""

import numpy as np

from cnseg.cohort.axis import SEX_LINKED
from cnseg.cohort.cohort import Cohort, weighted_quantiles
from cnseg.core.arrays import Bools, Floats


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
        #: The share of each arm that has segments.
        self.cover = np.bincount(self._cell, self._length, np.prod(self._shape)).reshape(self._shape) / (high - low)
        self.median = self._reached(1, 0.5)

    def _reached(self, sign: int, share: float) -> Floats:
        """Return the highest value of `sign` times the level that `share` of an arm reaches."""
        levels = weighted_quantiles(self._cell, sign * self._level, self._length, self.cover.size, share)
        return levels.reshape(self._shape)

    def _span(self, pieces: Bools) -> Floats:
        """Return the distance from the first of some pieces to the last."""
        low, high = np.full(self.cover.size, np.iinfo(np.int64).max), np.zeros(self.cover.size, dtype=np.int64)
        np.minimum.at(low, self._cell[pieces], self._start[pieces])
        np.maximum.at(high, self._cell[pieces], self._end[pieces])
        return np.maximum(high - low, 0).reshape(self._shape).astype(np.float64)

    def broad(self, sign: int, focal_share: float) -> Floats:
        """Return for each segment how far its arm as a whole has moved in this direction, or 0.

        That is the level which `focal_share` of the arm reaches. It is the median if the change spans that share
        though other events interrupt it, or if the other arm has it too. A sex chromosome's median always counts, so
        the sample's sex is never an event.
        """
        cohort, median = self._cohort, np.fmax(sign * self.median, 0)
        chrom = cohort.axis.arms["chrom"].to_numpy(np.int64)
        moved = (2 * sign * self._level >= median.ravel()[self._cell]) & (self._length > cohort.small)
        whole = self._span(moved) >= focal_share * self._span(self._length > 0)
        levels = np.where(
            whole | cohort.axis.has_key(SEX_LINKED)[chrom], median, np.fmax(self._reached(sign, focal_share), 0)
        )
        short = np.flatnonzero(np.diff(chrom) == 0)
        for arm in (short, short + 1):
            levels[:, arm] = np.maximum(levels[:, arm], np.minimum(median[:, short], median[:, short + 1]))
        return np.maximum(levels[cohort.sample, self._left], levels[cohort.sample, self._right])
