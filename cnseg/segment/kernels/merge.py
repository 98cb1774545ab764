"""The evidence for each breakpoint, by taking them away weakest first. Twin: tests/twins/merge.py."""

from __future__ import annotations

import math

import numpy as np

from cnseg.core.arrays import FloatMatrix, Floats, Ints
from cnseg.core.jit import inner, kernel
from cnseg.segment.kernels.tournament import build, update

# Noise passes z with a chance near exp(-z²/2) at each effective try. These counts of tries follow Siegmund's
# approximations for scan statistics at z = 4; the bootstrap corrects them for the sample at hand.
STEP_TRIES, STEP_GRAIN = 7.5, 5.0  # in a stretch of m probes, the first times ln m, plus the second
BUMP_TRIES, BUMP_GRAIN = 260.0, 35.0  # for each probe, the first over (length + the second)
NO_EVIDENCE = -100.0
TILT_PRICE = 4.0  # nats for letting a segment's two flanks differ

#: Prefix sums of precision and of precision times value, the variance of sums, the tails, and the familiar levels.
Model = tuple[Floats, Floats, Floats, float, FloatMatrix]


@inner
def _sum_variance(curve: Floats, length: int) -> float:
    last = curve.size - 1
    return curve[length] if length <= last else curve[last] + (length - last) * (curve[last] - curve[last - 1])


@inner
def _half_z2(model: Model, difference: float, variance: float, length: int) -> float:
    """Return z²/2 for a mean of `length` probes, discounted as by Student's t.

    Two doubts lower the degrees of freedom: the waves at that length were measured on few windows, and where the
    noise has heavy tails, a few probes can be wild together.
    """
    weights, _, curve, tails, _ = model
    wave_share = 1 - curve[1] * length / _sum_variance(curve, length)
    measured = 4 + (weights.size - 1) / (1.5 + min(length, 0.5 * curve.size) * wave_share * wave_share)
    freedom = 1 / (1 / measured + tails / length)
    return 0.5 * freedom * math.log1p(difference * difference / (variance * freedom))


@inner
def _familiar(levels: FloatMatrix, mean: float, variance: float) -> float:
    """Return the nats saved in naming a segment's level from among the familiar ones, rather than in full."""
    odds = 0.0
    for k in range(levels.shape[0]):
        spread = variance + levels[k, 1]
        misfit = (mean - levels[k, 0]) ** 2 / spread
        if misfit < 30:
            odds += levels[k, 2] * math.sqrt(variance / spread) * math.exp(-0.5 * misfit)
    return math.log1p(odds) if odds else 0.0


@inner
def _step(model: Model, i: int, j: int, k: int) -> float:
    """Return the evidence in nats that probes i:j and j:k differ."""
    weights, totals, curve, _, levels = model
    left, right = weights[j] - weights[i], weights[k] - weights[j]
    before, after = (totals[j] - totals[i]) / left, (totals[k] - totals[j]) / right
    a, b, both = _sum_variance(curve, j - i), _sum_variance(curve, k - j), _sum_variance(curve, k - i)
    p, q = 1 / (left * (j - i)), 1 / (right * (k - j))
    variance = p * a + q * b - math.sqrt(p * q) * (both - a - b)
    saved = _familiar(levels, before, p * a) + _familiar(levels, after, q * b)
    saved -= _familiar(levels, (totals[k] - totals[i]) / (left + right), both / ((left + right) * (k - i)))
    tries = (weights.size - 1) / (k - i) * (STEP_GRAIN + STEP_TRIES * math.log(k - i - 1))
    return _half_z2(model, after - before, variance, min(j - i, k - j)) + saved - math.log(tries)


@inner
def _bump(model: Model, h: int, i: int, j: int, k: int) -> float:
    """Return the evidence in nats that h:i, i:j and j:k are not all one level."""
    weights, totals, curve, _, levels = model
    left, middle, right = weights[i] - weights[h], weights[j] - weights[i], weights[k] - weights[j]
    before, after = (totals[i] - totals[h]) / left, (totals[k] - totals[j]) / right
    flanks, inside = left + right, (totals[j] - totals[i]) / middle
    outside = (before * left + after * right) / flanks
    a, b, c = _sum_variance(curve, i - h), _sum_variance(curve, j - i), _sum_variance(curve, k - j)
    ab, bc = _sum_variance(curve, j - h) - a - b, _sum_variance(curve, k - i) - b - c  # twice the covariances
    ac = _sum_variance(curve, k - h) - a - b - c - ab - bc
    p, q, r = 1 / math.sqrt(left * (i - h)), 1 / math.sqrt(middle * (j - i)), 1 / math.sqrt(right * (k - j))
    tilted = 0.5 * (after - before) ** 2 / (p * p * a + r * r * c - p * r * ac) - TILT_PRICE
    tilted += _familiar(levels, before, p * p * a) + _familiar(levels, after, r * r * c)
    p, r = p * left / flanks, r * right / flanks
    around = p * p * a + r * r * c + p * r * ac
    variance = around + q * q * b - p * q * ab - q * r * bc
    saved = _familiar(levels, inside, q * q * b) + max(tilted, _familiar(levels, outside, around))
    whole = flanks + middle
    saved -= _familiar(levels, (totals[k] - totals[h]) / whole, _sum_variance(curve, k - h) / (whole * (k - h)))
    inflation = variance / (1 / middle + 1 / flanks)
    tries = (weights.size - 1) * BUMP_TRIES / ((j - i + BUMP_GRAIN) * max(inflation, 1.0))
    return _half_z2(model, inside - outside, variance, j - i) + saved - math.log(tries)


@inner
def _straddles(model: Model, h: int, i: int, j: int, k: int) -> bool:
    """Tell whether i:j is one probe between the levels of its neighbours, as a bin that holds a breakpoint is.

    It is no segment of its own. It joins the left one here, and placing the breakpoint puts it on the likelier side.
    """
    weights, totals = model[0], model[1]
    value = (totals[j] - totals[i]) / (weights[j] - weights[i])
    before = (totals[i] - totals[h]) / (weights[i] - weights[h])
    after = (totals[k] - totals[j]) / (weights[k] - weights[j])
    return j - i == 1 and (value - before) * (after - value) > 0


@kernel
def weigh(
    weights: Floats,
    totals: Floats,
    ease: Floats,
    curve: Floats,
    tails: float,
    levels: FloatMatrix,
    edges: Ints,
    offsets: Ints,
) -> Floats:
    """Return each edge's evidence: minus the log of how many breakpoints as strong noise would give in the genome.

    `edges` rise from 0 to n and hold the chromosomes' `offsets`, which get infinity. `weights` and `totals` are
    prefix sums, and `curve[m]` is the variance of a sum of m standardized probes, linear beyond its end.
    `tails` is one over the degrees of freedom of a single probe, 0 for normal noise. `levels` is a codebook.
    Again and again the weakest of all moves is made: to drop one breakpoint, or both ends of a segment. An edge gets
    the greatest evidence given up until it goes, so those above any threshold are a segmentation that stands alone.
    """
    model, normal = (weights, totals, curve, tails, levels), (weights, totals, curve, 0.0, levels)
    count = edges.size
    previous, following = np.empty(count, np.int64), np.empty(count, np.int64)
    fixed, paired = np.empty(count, np.bool_), np.empty(count, np.bool_)
    evidence, keys = np.empty(count), np.empty(count)
    chromosome = 0
    for e in range(count):
        previous[e], following[e], evidence[e], keys[e] = e - 1, e + 1, np.inf, np.inf
        fixed[e] = edges[e] == offsets[chromosome]
        chromosome += fixed[e]
    tree = build(keys)
    e, stop, given_up = 0, count - 1, -np.inf
    while True:
        while e <= stop:  # price the moves that the last one changed; at first, all
            if not fixed[e]:
                h, i, j = edges[previous[e]], edges[e], edges[following[e]]
                # One probe at a chromosome's end has already been judged against the sample's outliers.
                judged = (i - h == 1 and fixed[previous[e]]) or (j - i == 1 and fixed[following[e]])
                key, pair = _step(normal if judged else model, h, i, j) + ease[i], np.inf
                if not fixed[following[e]]:
                    k = edges[following[following[e]]]
                    pair = _bump(model, h, i, j, k) + ease[i] + ease[j]
                    if _straddles(model, h, i, j, k):
                        key = NO_EVIDENCE
                paired[e] = pair < key
                update(tree, keys, e, min(key, pair))
            e = following[e]
        e = tree[1]
        if keys[e] == np.inf:
            return evidence
        given_up = max(given_up, keys[e])
        left, stop = previous[e], following[following[e]] if paired[e] else following[e]
        while e != stop:
            evidence[e] = given_up
            update(tree, keys, e, np.inf)
            e = following[e]
        following[left], previous[stop] = stop, left
        e = max(previous[left], 0)
