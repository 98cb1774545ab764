"""One sample's bins, with or without normals, to centred log2 ratios and weights."""

from dataclasses import dataclass, replace

import numpy as np

from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.grid import Grid, looked_up
from cnseg.core.stats import MAD_TO_SD, median
from cnseg.coverage.annotation import within
from cnseg.coverage.bias import trend
from cnseg.coverage.bins import MASKED, OFF, ON, ZERO, Bins, classes
from cnseg.coverage.centring import autosomal_median, can_be_centred, off_target_step
from cnseg.coverage.dropouts import FLOOR, deep_losses
from cnseg.coverage.panel import COUNT_VARIANCE, Panel, has_y

#: No bin is trusted beyond this SD, however many reads it has.
_LEAST_NOISE = 0.02
#: Off-target bins whose typical count is below this carry no signal, as in an amplicon panel.
_LEAST_OFF_TARGET_READS = 5
_GAP_SHARE = 0.1


@dataclass(frozen=True)
class Ratios:
    """A probe table's columns; `kind` indexes PROBE_CLASSES."""

    grid: Grid
    log2: Floats
    weight: Floats
    kind: Ints


def to_ratios(bins: Bins, panel: Panel | None, gaps: Grid | None, min_mappability: float, centre: bool) -> Ratios:
    """Normalize annotated bins."""
    grid = bins.grid
    reference_variance = np.zeros(len(grid))
    reference = np.zeros(len(grid))
    if panel:
        bins, reference, reference_variance = _beside(bins, panel)
    masked = _bad_bins(bins, bool(panel), gaps, min_mappability) | np.isnan(reference)
    log2 = np.where(masked, np.nan, bins.log2 - reference)
    expected = np.full(len(grid), np.inf)
    if bins.is_coverage or bins.traits:
        for rows in classes(bins.off):
            bias = trend(log2[rows], grid.codes[rows], [trait[rows] for trait in _traits(bins, bool(panel))])
            log2[rows] -= bias - median(bias)
            if bins.exposure is not None:
                level = autosomal_median(log2, grid, rows)
                log2[rows] -= level
                expected[rows] = bins.exposure[rows] * np.exp2(reference[rows] + bias - median(bias) + level)
    if bins.off.any() and (centre or bins.is_coverage):
        log2[bins.off] -= off_target_step(log2, grid, bins.off)
    if bins.is_coverage or (centre and can_be_centred(log2, grid)):
        log2 -= autosomal_median(log2, grid)
    weight = bins.weight
    if bins.is_coverage or panel:
        weight = weight * _precision(log2, bins.off, COUNT_VARIANCE / expected + reference_variance)
    empty = np.isneginf(log2)
    lost = deep_losses(log2, grid, bins.off, expected) & (bool(panel) or _should_have_reads(bins))
    log2[empty & ~lost] = np.nan
    kind = np.where(bins.off, OFF, ON)
    kind[empty], kind[masked] = ZERO, MASKED
    return Ratios(grid, np.maximum(log2, FLOOR), np.where(np.isnan(log2), 0.0, weight), kind)


def _beside(bins: Bins, panel: Panel) -> tuple[Bins, Floats, Floats]:
    """Return the bins with the panel's traits, and the panel's level and variance in each."""
    rows = panel.rows_for(bins)
    traits = {name: looked_up(values, rows) for name, values in panel.traits.items()}
    # A tumour's own mappability would mask its deep losses, where only stray reads are left.
    traits = bins.traits | traits | {name: values for name, values in bins.traits.items() if name == "gc"}
    variance = panel.spread**2
    if panel.is_coverage:
        variance = variance + COUNT_VARIANCE / np.maximum(panel.reads, 1)
    level, variance, y = looked_up(panel.log2, rows), looked_up(variance, rows), bins.grid.on("Y")
    if bins.is_coverage and np.isnan(level[y]).all() and not has_y(_centred(bins)[y & ~bins.masked]):
        level[y] = variance[y] = 0  # normals without Y cannot measure one, but its absence needs no measure
    return replace(bins, traits=traits), level, variance


def _centred(bins: Bins) -> Floats:
    on, off = (autosomal_median(bins.log2, bins.grid, rows) for rows in (~bins.off, bins.off))
    return bins.log2 - np.where(bins.off, off, on)


def _bad_bins(bins: Bins, has_normal: bool, gaps: Grid | None, min_mappability: float) -> Bools:
    bad = bins.masked.copy()
    if "mappability" in bins.traits:
        bad |= bins.traits["mappability"] < min_mappability
    if not bins.is_coverage:
        return bad
    if not has_normal:  # nothing then shows how many reads a partly unknown sequence should have
        bad |= within(bins.grid, gaps, _GAP_SHARE)
        for trait in bins.traits.values():
            bad |= np.isnan(trait)
    if autosomal_median(bins.reads, bins.grid, bins.off & ~bad) < _LEAST_OFF_TARGET_READS:
        bad |= bins.off
    return bad


def _traits(bins: Bins, has_normal: bool) -> list[Floats]:
    """A normal already holds the effect of mappability; those of GC and target width differ between libraries."""
    traits = [values for name, values in bins.traits.items() if name == "gc" or (bins.is_coverage and not has_normal)]
    return [*traits, np.log2(bins.grid.width)] if bins.is_coverage and bins.off.any() else traits


def _should_have_reads(bins: Bins) -> bool:
    """Without a normal, an empty bin may be a gap in the assembly, a repeat or a failed bait.

    Ratios had a reference with reads, or the tool that made them would have left the bin out.
    """
    return not bins.is_coverage or (len(bins.traits) == 2 and not bins.off.any())


def _precision(log2: Floats, off: Bools, known_variance: Floats) -> Floats:
    """Return the relative inverse variance: what counting and the normals explain, plus what the class shows."""
    variance = np.ones(len(log2))
    for rows in classes(off):
        measured = rows & np.isfinite(log2)
        known = known_variance[measured]
        # A step between neighbours is as likely under its median size as over it. Each step thus votes for a variance.
        votes = ((MAD_TO_SD * np.diff(log2[measured])) ** 2 - known[1:] - known[:-1]) / 2
        variance[rows] = known_variance[rows] + max(median(votes), _LEAST_NOISE**2)
    return (median(variance[np.isfinite(log2)]) or 1.0) / variance
