"""Where exactly each breakpoint lies. Twin: tests/twins/place.py."""

from __future__ import annotations

import math

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.jit import inner, kernel

TAIL = 0.025
REACH, LEAST_REACH = 60.0, 12  # search this many times the probes that a jump needs to show, and at least so many


@inner
def _misfits(values: Floats, precision: Floats, left: float, right: float, wave: Floats) -> Floats:
    """Return minus twice the log likelihood of a step from `left` to `right` before each probe, less a constant.

    The standardized noise is white plus a first-order autoregression: `wave` is their variances and its
    coefficient. A Kalman filter runs in from each side, and the two are joined at every position.
    """
    white, tall, memory = wave[0], wave[1], wave[2]
    fresh = tall * (1 - memory * memory)
    n = values.size
    misfit, state, spread = np.empty(n), np.empty(n), np.empty(n)
    total, mean, variance = 0.0, 0.0, tall
    for t in range(n):
        misfit[t], state[t], spread[t] = total, mean, variance
        surprise, share = (values[t] - left) * math.sqrt(precision[t]) - mean, 1 / (variance + white)
        total += surprise * surprise * share
        mean = memory * (mean + variance * share * surprise)
        variance = memory * memory * variance * white * share + fresh
    total = pull = stiffness = 0.0
    for t in range(n - 1, -1, -1):
        residual = (values[t] - right) * math.sqrt(precision[t])
        total, pull, stiffness = total + residual * residual / white, pull + residual / white, stiffness + 1 / white
        slack = pull - stiffness * state[t]
        misfit[t] += total - state[t] * (pull + slack) - slack * slack * spread[t] / (1 + stiffness * spread[t])
        share = 1 / (1 + stiffness * fresh)
        total -= pull * pull * fresh * share
        pull, stiffness = memory * pull * share, memory * memory * stiffness * share
    return misfit


@kernel
def place(
    values: Floats,
    precision: Floats,
    weights: Floats,
    means: Floats,
    ease: Floats,
    wave: Floats,
    edges: Ints,
    offsets: Ints,
    move: bool,
) -> Ints:
    """Return the 2.5%, 50% and 97.5% points of each edge's posterior position, as int64[edges, 3].

    Each is sought between its neighbours, with the two segments' `means` as levels and `ease` as the log prior. With
    `move`, an edge takes its median before the next is placed. The chromosomes' `offsets` stay where they are.
    """
    points = np.empty((edges.size, 3), np.int64)
    long_run = wave[0] + wave[1] * (1 + wave[2]) / (1 - wave[2])
    chromosome = 0
    for e in range(edges.size):
        j = edges[e]
        points[e, 0] = points[e, 1] = points[e, 2] = j
        if j == offsets[chromosome]:
            chromosome += 1
            continue
        i, k = points[e - 1, 1] if move else edges[e - 1], edges[e + 1]
        left, right = means[e - 1], means[e]
        shown = (right - left) ** 2 * (weights[k] - weights[i]) / (k - i)
        reach = LEAST_REACH + int(min(REACH * long_run / (shown + 1e-12), k - i))
        first, last = max(i, j - reach), min(k, j + reach)
        odds = _misfits(values[first:last], precision[first:last], left, right, wave)
        top = -np.inf
        for t in range(1, odds.size):
            odds[t] = ease[first + t] - 0.5 * odds[t]
            top = max(top, odds[t])
        odds[0] = 0.0
        for t in range(1, odds.size):
            odds[t] = odds[t - 1] + (math.exp(odds[t] - top) if odds[t] > top - 20 else 0.0)
        t = 1
        for column in range(3):
            while odds[t] < (TAIL + column * (0.5 - TAIL)) * odds[-1]:
                t += 1
            points[e, column] = first + t
    return points
