"""Bins without coverage: a lone one is a dropout, and a run longer than chance explains is a deep loss."""

import numpy as np

from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.grid import Grid
from cnseg.coverage.bins import classes

#: The log2 of a deep loss. Below 1/32 a ratio is noise around nothing, so measured ratios stop here too.
FLOOR = -5.0
#: How many runs of dropouts, in one sample, may be expected to pass for deep losses.
_FALSE_RUNS = 0.02
#: A few pairs say little about how dropouts cluster, so their rate is shrunk by this many lone dropouts.
_PRIOR_DROPOUTS = 10
#: With fewer reads expected in a whole run, poor capture or bad luck is as likely as a loss.
_LEAST_MISSING_READS = 30


def deep_losses(log2: Floats, grid: Grid, off: Bools, expected_reads: Floats) -> Bools:
    """Tell which of the bins at -inf lie in a deep loss. NaN bins neither break nor extend a run."""
    lost = np.zeros(len(log2), np.bool_)
    empty = np.isneginf(log2)
    if np.count_nonzero(empty) < 2:
        return lost
    y = grid.on("Y")  # a woman's Y is full of dropouts, which say nothing about the other chromosomes
    # Where most bins are empty, it is the library that failed.
    worked = (kind for kind in classes(off) if np.isfinite(log2[kind & ~y]).sum() >= empty[kind & ~y].sum())
    for group in (kind & place for kind in worked for place in (y, ~y)):
        rows = np.flatnonzero(group & ~np.isnan(log2))
        at = np.flatnonzero(empty[rows])
        if len(at) > 1:
            zeros = rows[at]
            run = np.cumsum((np.diff(at, prepend=-2) > 1) | (np.diff(grid.codes[zeros], prepend=-1) > 0)) - 1
            length, missing = np.bincount(run), np.bincount(run, expected_reads[zeros])
            lost[zeros] = (_beyond_chance(length, len(rows)) & (missing >= _LEAST_MISSING_READS))[run]
    return lost


def _beyond_chance(length: Ints, bins: int) -> Bools:
    """Runs of dropouts have geometric lengths; the lone ones and the pairs give the chance that one goes on."""
    lone, pairs = np.count_nonzero(length == 1), np.count_nonzero(length == 2)
    goes_on = min(max(lone / bins, (pairs - 1) / (lone + _PRIOR_DROPOUTS)), 0.9)
    return (length > 1) & (lone * goes_on ** (length - 1.0) < _FALSE_RUNS)
