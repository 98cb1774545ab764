"""The reference that one or more normal samples make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cnseg.core.arrays import Bools, FloatMatrix, Floats, Ints, rounded
from cnseg.core.grid import Grid, looked_up
from cnseg.core.stats import median
from cnseg.coverage.annotation import within
from cnseg.coverage.bias import trend
from cnseg.coverage.bins import Bins, classes
from cnseg.coverage.centring import autosomal_median
from cnseg.errors import InputError

#: The variance of log2 of a Poisson count, times its mean.
COUNT_VARIANCE = 1 / np.log(2) ** 2
#: A bin is masked if the normals have fewer reads than this, or under 1/32 of the usual, or scatter more.
_LEAST_READS, _LEAST_LEVEL, _MOST_SPREAD = 5, -5.0, 1.0
#: One copy lies at -1 and two at 0. Capture efficiency moves a few X targets, so Y tips the balance.
_MALE_X_WITH_Y, _MALE_X_WITHOUT_Y, _PRESENT_Y = -0.25, -0.6, -2.5


@dataclass(frozen=True)
class Panel:
    """`log2` is what two copies give in each bin, on X and Y too, and NaN in bins that the normals show to be bad.

    `spread` is the SD between the normals beyond counting noise, and `reads` is their sum (NaN for ratios).
    """

    grid: Grid
    log2: Floats
    spread: Floats
    reads: Floats
    off: Bools
    traits: dict[str, Floats]
    is_coverage: bool
    size: int

    def rows_for(self, bins: Bins) -> Ints:
        """Return the panel's row of each bin, or -1."""
        return _check_fit(self.grid, self.is_coverage, bins)


def _check_fit(grid: Grid, is_coverage: bool, bins: Bins) -> Ints:
    """Return the row in the normals' grid of each bin, and refuse bins that were made another way."""
    if bins.is_coverage != is_coverage:
        ours, theirs = ("counts", "ratios") if bins.is_coverage else ("ratios", "counts")
        raise InputError(f"{bins.sample} holds {ours}, but the normal holds {theirs}. Give both alike.", bins.source)
    rows = grid.find(bins.grid)
    advice = "Use the same bin size, targets and build for all."
    for kind in classes(bins.off):
        if (shared := np.count_nonzero(rows[kind] >= 0)) < kind.sum() / 2:
            what = "off-target bins" if bins.off[kind][0] else "bins"
            cause = f"only {shared} of the {kind.sum()} {what} of {bins.sample} are also the normal's."
            raise InputError(f"{cause} {advice}", bins.source)
    if grid.is_other_build(bins.grid):
        raise InputError(f"the chromosomes of {bins.sample} are not as long as the normal's. {advice}", bins.source)
    return rows


def pool(normals: Sequence[Bins], sexes: Mapping[str, str], par: Grid | None) -> Panel:
    """Pool normals on the bins of the one that has most. A normal's sex is inferred unless `sexes` gives it."""
    normals = sorted(normals, key=lambda normal: (-len(normal.grid), normal.sample))
    first = normals[0]
    grid = first.grid
    levels, reads = np.empty((2, len(normals), len(grid)), np.float32)
    for number, normal in enumerate(normals):
        _check_fit(grid, first.is_coverage, normal)
        at = normal.grid.find(grid)
        levels[number] = looked_up(_two_copies(normal, sexes.get(normal.sample), par, len(normals) > 1), at)
        reads[number] = looked_up(normal.reads, at)
    level, spread, total = _summary(levels, reads, first.off)
    return Panel(
        grid,
        rounded(level),
        rounded(spread),
        rounded(total, 1) if first.is_coverage else np.full(len(grid), np.nan),
        first.off,
        {name: rounded(values) for name, values in first.traits.items()},
        first.is_coverage,
        len(normals),
    )


def _summary(levels: NDArray[np.floating], reads: NDArray[np.floating], off: Bools) -> tuple[Floats, Floats, Floats]:
    """Return each bin's level (NaN if it is bad), spread and total reads. The arguments have one row a normal."""
    measured = np.isfinite(levels)
    count = measured.sum(axis=0)
    level = _trimmed_mean(np.where(measured, levels, np.nan), count)
    total = np.where(measured, reads, 0).sum(axis=0, dtype=np.float64)
    excess = np.zeros(len(off))
    for one, its_reads, rows in zip(levels, reads, measured, strict=True):
        freedom = np.maximum(count[rows] - 1, 1) / count[rows]
        excess[rows] += (one[rows] - level[rows]) ** 2 - freedom * COUNT_VARIANCE / its_reads[rows]
    spread = np.sqrt(np.maximum(excess, 0) / (count + 1))  # count + 1, not - 1: few normals say little of a spread
    good = (count > np.isneginf(levels).sum(axis=0)) & (spread < _MOST_SPREAD)
    each = total / np.maximum(count, 1)
    for rows in classes(off):  # a reference's depths may be relative, and then say nothing of its reads
        good[rows] &= (each[rows] >= min(_LEAST_READS, median(each[rows & good]) / 4)) & (level[rows] > _LEAST_LEVEL)
    return np.where(good, level, np.nan), spread, total


def _trimmed_mean(levels: FloatMatrix, count: Ints) -> Floats:
    """The mean of each column's middle half, so that one normal's own variant does not move it."""
    levels.sort(axis=0)
    cut, rank = (count + 1) // 4, np.arange(len(levels))[:, None]
    kept = np.where((rank >= cut) & (rank < count - cut), levels, 0).sum(axis=0, dtype=np.float64)
    return kept / np.where(count > 0, count - 2 * cut, np.nan)


def _two_copies(normal: Bins, sex: str | None, par: Grid | None, straighten: bool) -> Floats:
    """Return a normal's centred log2, with X and Y moved to the level of the autosomes."""
    grid, log2 = normal.grid, np.where(normal.masked, np.nan, normal.log2)
    if not np.isfinite(log2).any():
        raise InputError(f"the normal {normal.sample} has no usable bin. Leave it out.", normal.source)
    for rows in classes(normal.off):
        if straighten and "gc" in normal.traits:  # or the normals' unequal GC biases would count as spread
            log2[rows] -= trend(log2[rows], grid.codes[rows], [normal.traits["gc"][rows]])
        log2[rows] -= autosomal_median(log2, grid, rows)
    x, y = grid.on("X") & ~within(grid, par, 0.5), grid.on("Y")
    if not grid.autosomal.any():
        return log2
    if not normal.is_coverage:  # ratios are to a reference of unknown sex, which the sample shares
        log2[x] -= median(log2[x])
        log2[y] -= median(log2[y]) if has_y(log2[y]) else np.nan
    elif sex == "XY" if sex else _is_male(log2[x], log2[y]):
        log2[x | y] += 1
    else:
        log2[y] = np.nan
    return log2


def has_y(y: Floats) -> bool:
    """Tell from its centred log2 whether Y is there. Much of it maps badly, so its best quarter decides."""
    seen = y[~np.isnan(y)]
    return bool(len(seen)) and bool(np.mean(seen > _PRESENT_Y) > 0.25)


def _is_male(x: Floats, y: Floats) -> bool:
    if not np.isfinite(x).any():
        return has_y(y)
    return median(x) < (_MALE_X_WITH_Y if has_y(y) else _MALE_X_WITHOUT_Y)
