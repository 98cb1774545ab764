"""The null for whole calls: how far from 0 a mean of 1, 2, 4... bins gets in held-out normals."""

from collections.abc import Iterable
from math import lgamma

import numpy as np

from cnseg.core.arrays import Floats, Ints

_FREEDOMS = (3, 4, 5, 6, 8, 10, 14, 20, 40, 100)
_MAX_WINDOWS, _MIN_WINDOWS, _ROUNDS = 2000, 30, 8


def fit_null(normals: Iterable[tuple[Floats, Floats]], codes: Ints) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return the scale and the degrees of freedom of a t law at each length, given each normal's log2 and variance."""
    scores: dict[int, list[Floats]] = {}
    for log2, variance in normals:
        rows = np.flatnonzero(np.isfinite(log2))
        sums, total = (np.append(0, np.cumsum(term / variance[rows])) for term in (log2[rows], 1))
        for length in (2**power for power in range(len(rows).bit_length())):
            first = np.arange(0, len(rows) - length + 1, max(length, len(rows) // _MAX_WINDOWS))
            first = first[codes[rows[first]] == codes[rows[first + length - 1]]]
            z = (sums[first + length] - sums[first]) / np.sqrt(total[first + length] - total[first])
            scores.setdefault(length, []).append(z)
    pooled = [np.concatenate(parts) for parts in scores.values()]
    laws = [_t_law(z**2) for z in pooled if len(z) >= _MIN_WINDOWS and np.median(np.abs(z)) > 0]
    return tuple(round(scale, 3) for scale, _ in laws), tuple(freedom for _, freedom in laws)


def _t_law(squares: Floats) -> tuple[float, float]:
    """Fit by maximum likelihood. Few windows leave the scale in doubt, which is as a heavier tail."""
    fits, variance = [], float(np.median(squares))
    for freedom in _FREEDOMS:
        for _ in range(_ROUNDS):
            weight = 1 / (freedom + squares / variance)
            variance = float(np.sum(weight * squares) / weight.sum())
        constant = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - np.log(freedom * variance) / 2
        fits.append((constant - (freedom + 1) / 2 * np.log1p(squares / (freedom * variance)).mean(), variance, freedom))
    _, variance, freedom = max(fits)
    return variance**0.5, round(1 / (1 / freedom + 1 / len(squares)), 1)
