"""Where zero lies."""

import numpy as np

from cnseg.core.arrays import Bools, Floats
from cnseg.core.genome import CENTRING_CHROMOSOMES
from cnseg.core.grid import Grid
from cnseg.core.stats import median, robust_sd

#: Off-target bins on each side of a target, whose median is the level there.
_FLANK = 4
#: With fewer bins of either class, the step between the classes is less certain than leaving it.
_LEAST_TO_ALIGN = 20


def probe_noise(log2: Floats) -> float:
    """Return the SD of one probe, from the steps between neighbours."""
    return robust_sd(np.diff(log2[np.isfinite(log2)])) / 2**0.5


def autosomal_median(log2: Floats, grid: Grid, among: Bools | bool = True) -> float:
    """Return the median over the autosomes, or over all chromosomes if there is no autosome."""
    rows = np.isfinite(log2) & among
    return median(log2[rows & grid.autosomal if (rows & grid.autosomal).any() else rows])


def can_be_centred(log2: Floats, grid: Grid) -> bool:
    """Tell whether there are enough autosomes for their median to be the sample's usual level."""
    probes = np.bincount(grid.codes[np.isfinite(log2) & grid.autosomal])
    return int(np.count_nonzero(probes)) >= CENTRING_CHROMOSOMES


def off_target_step(log2: Floats, grid: Grid, off: Bools) -> float:
    """Return how far off-target bins lie above the targets beside them.

    Each class's own median would not do: a panel aims at the very genes that tumours gain and lose.
    """
    usable = np.isfinite(log2) & grid.autosomal
    between, targets = np.flatnonzero(usable & off), np.flatnonzero(usable & ~off)
    if min(len(between), len(targets)) < _LEAST_TO_ALIGN:
        return 0.0
    following = np.searchsorted(between, targets)
    is_new = np.diff(following, prepend=-1) > 0
    flanks = np.clip(following[is_new, None] + np.arange(-_FLANK, _FLANK), 0, len(between) - 1)
    level = np.sort(log2[between[flanks]], axis=1)[:, _FLANK - 1 : _FLANK + 1].mean(axis=1)
    return median(level[np.cumsum(is_new) - 1] - log2[targets])
