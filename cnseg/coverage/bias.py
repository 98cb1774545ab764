"""The trend of log2 with GC content, mappability or bin width.

A curve through all bins would also remove true changes, since chromosomes differ in GC content. So the curves are
fitted to differences between two bins of one chromosome: a shared copy number cancels, and a pair that spans a
breakpoint is an outlier.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cnseg.core.arrays import FloatMatrix, Floats, Ints
from cnseg.core.stats import robust_sd

_LEAST_BINS = 30
#: The quantiles at which a curve may bend, for few and for many bins. Bias is steepest in the tails.
_FEW_KNOTS, _MANY_KNOTS = (0, 0.3, 0.7, 1), (0, 0.005, 0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97, 0.995, 1)
_MANY_BINS = 500
_PAIRS_PER_LAG = 10_000
#: Near pairs rarely span a breakpoint, and far ones see slow waves. The farthest is this share of a chromosome.
_LONGEST_LAG = 1 / 8
_ROUNDS = 6
#: Cauchy's constant for 95% efficiency.
_OUTLIER_SCALE = 2.385
_LEAST_NOISE = 1e-3


def trend(log2: Floats, codes: Ints, traits: Sequence[Floats]) -> Floats:
    """Return the part of `log2` that the traits explain, up to a constant. An unknown trait counts as its median."""
    rows = np.flatnonzero(np.isfinite(log2) & np.isfinite(traits).all(axis=0)) if traits else np.arange(0)
    if len(rows) < _LEAST_BINS:
        return np.zeros(len(log2))
    quantiles = _MANY_KNOTS if len(rows) >= _MANY_BINS else _FEW_KNOTS
    curves = [(trait, np.unique(np.quantile(trait[rows], quantiles, method="nearest"))) for trait in traits]
    curves = [(trait, knots) for trait, knots in curves if len(knots) > 1]
    pairs = [(rows[left], rows[right]) for left, right in _pairs(codes[rows]) if len(left)]
    if not curves or not pairs:
        return np.zeros(len(log2))
    left, right = np.concatenate(pairs, axis=1)
    design = np.hstack([_ramps(trait[right], knots) - _ramps(trait[left], knots) for trait, knots in curves])
    lags = np.cumsum([len(first) for first, _ in pairs])[:-1]
    sizes = [len(knots) - 1 for _, knots in curves]
    slopes = _robust_fit(design, log2[right] - log2[left], lags, _stiffness(sizes))
    total = np.zeros(len(log2))
    for (trait, knots), slope in zip(curves, np.split(slopes, np.cumsum(sizes)[:-1]), strict=True):
        heights = _ramps(knots, knots) @ slope
        total += np.interp(np.where(np.isnan(trait), np.median(trait[rows]), trait), knots, heights)
    return total


def _ramps(values: Floats, knots: Floats) -> FloatMatrix:
    """A broken line is a sum of ramps, one between each two knots. Its slopes are per whole range of the trait."""
    return (np.clip(values[:, None], knots[:-1], knots[1:]) - knots[:-1]) / np.ptp(knots)


def _pairs(codes: Ints) -> list[tuple[Ints, Ints]]:
    longest = max(1.0, _LONGEST_LAG * float(np.median(np.bincount(codes)[codes])))
    pairs = []
    for lag in 4 ** np.arange(int(np.log2(longest) / 2) + 1):
        left = np.arange(0, len(codes) - lag, len(codes) // _PAIRS_PER_LAG + 1)
        left = left[codes[left] == codes[left + lag]]
        pairs.append((left, left + lag))
    return pairs


def _stiffness(sizes: Sequence[int]) -> FloatMatrix:
    """A weak prior that keeps a line straight and level where few bins speak: slopes within about 10, bends 3."""
    curve = np.repeat(np.arange(len(sizes)), sizes)
    bends = np.diff(np.eye(len(curve)), axis=0)[curve[1:] == curve[:-1]]
    return bends.T @ bends / 3**2 + np.eye(len(curve)) / 10**2


def _robust_fit(design: FloatMatrix, steps: Floats, lags: Ints, prior: FloatMatrix) -> Floats:
    """Reweighted least squares, in which each lag has its own noise."""
    slopes: NDArray[np.floating] = np.zeros(design.shape[1])
    for _ in range(_ROUNDS):
        residuals = np.split(steps - design @ slopes, lags)
        weight = np.concatenate(
            [1 / (max(robust_sd(part), _LEAST_NOISE) ** 2 + (part / _OUTLIER_SCALE) ** 2) for part in residuals]
        )
        weighted = design.T * (weight / (2 * len(residuals)))  # a bin is in two pairs at each lag
        slopes = np.linalg.solve(weighted @ design + prior, weighted @ steps)
    return slopes.astype(np.float64)
