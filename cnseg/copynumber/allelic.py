"""Each segment's major and minor copies, and the fraction of cells that have its state."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cnseg.copynumber.calls import SegmentCalls
from cnseg.copynumber.sample_fit import SampleFit
from cnseg.core.arrays import Floats


@dataclass(frozen=True)
class Allelic:
    """`imbalance` is 1 or 0. NaN is what the data cannot tell."""

    major: Floats
    minor: Floats
    baf: Floats
    imbalance: Floats
    cell_fraction: Floats

    @property
    def loh(self) -> Floats:
        """1 where one allele is gone and the other remains, else 0 or NaN."""
        return np.where(np.isnan(self.minor), np.nan, (self.minor == 0) & (self.major > 0))


def _cell_fraction(calls: SegmentCalls, germline: Floats) -> Floats:
    """Return the fraction of cells with the change, if the others are one whole copy nearer the baseline."""
    moved = np.abs(calls.copies - calls.baseline_copies * germline / 2)
    fraction = np.where(calls.subclonal, moved + 1 - np.ceil(moved), 1)
    return np.where((calls.call == 0) | np.isnan(calls.copies), np.nan, fraction)


def allelic_states(table: pd.DataFrame, fit: SampleFit, calls: SegmentCalls) -> Allelic:
    """Take the copies that the input states, if it does."""
    unknown, fraction = np.full(len(fit.level), np.nan), _cell_fraction(calls, fit.germline)
    if fit.stated and "minor" in table:
        major, minor = (np.rint(table[name].to_numpy(np.float64).clip(0)) for name in ("major", "minor"))
        major, minor = (np.where(fit.germline == 2, values, np.nan) for values in (major, minor))
        return Allelic(major, minor, unknown, np.where(np.isnan(minor), np.nan, major != minor), fraction)
    return Allelic(unknown, unknown, unknown, unknown, fraction)
