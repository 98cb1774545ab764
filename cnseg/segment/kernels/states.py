"""Each probe's most likely copy state. Twins: tests/twins/states.py."""

from __future__ import annotations

import math

import numpy as np

from cnseg.core.arrays import Float32Matrix, Floats, Ints
from cnseg.core.jit import kernel

MAX_NATS = 40.0  # that one probe can hold against a state
MIN_ODDS = math.exp(-MAX_NATS)


@kernel
def median_states(
    values: Floats,
    precision: Floats,
    levels: Floats,
    table: Float32Matrix,
    row: Ints,
    probe: Ints,
    log_odds: Floats,
    frequencies: Floats,
    leave: Floats,
) -> Ints:
    """Return each probe's posterior median state in a hidden Markov chain, in O(n K) time.

    State k sits at `levels[k]`, and a site at `probe` has the log likelihood `table[row, k]` in it. It is left with
    chance `leave[k] * exp(log_odds[i])`, at most a half, for another state, chosen in proportion to `frequencies`,
    which sum to 1 and also give the first state.
    """
    n, count = values.size, levels.size
    forward, fits = np.empty((n, count)), np.empty((n, count))
    belief, moving, spread = np.empty(count), np.empty(count), np.empty(count)
    odds, site = np.empty(n), 0
    for k in range(count):
        belief[k], spread[k] = frequencies[k], 1 / (1 - frequencies[k])
    for i in range(n):
        odds[i] = math.exp(log_odds[i]) if i else 0.0
        pool = total = 0.0
        for k in range(count):
            left = belief[k] * min(leave[k] * odds[i], 0.5)
            belief[k], moving[k] = belief[k] - left, left * spread[k]
            pool += moving[k]
        for k in range(count):
            if k and levels[k] == levels[k - 1]:
                fits[i, k] = fits[i, k - 1]
            else:
                misfit = 0.5 * precision[i] * (values[i] - levels[k]) ** 2
                fits[i, k] = math.exp(-misfit) if misfit < MAX_NATS else MIN_ODDS
        while site < probe.size and probe[site] == i:
            top = 0.0
            for k in range(count):
                fits[i, k] *= math.exp(table[row[site], k])
                top = max(top, fits[i, k])
            for k in range(count):
                fits[i, k] = max(fits[i, k] / top, MIN_ODDS)
            site += 1
        for k in range(count):
            belief[k] = (belief[k] + (pool - moving[k]) * frequencies[k]) * fits[i, k] + 1e-200
            total += belief[k]
        total = 1 / total
        for k in range(count):
            belief[k] = forward[i, k] = belief[k] * total
    states = np.empty(n, np.int64)
    for k in range(count):
        belief[k] = 1.0
    for i in range(n - 1, -1, -1):
        pool = total = 0.0
        for k in range(count):
            total += forward[i, k] * belief[k]
        state, below = 0, forward[i, 0] * belief[0]
        while below < 0.5 * total:
            state += 1
            below += forward[i, state] * belief[state]
        states[i] = state
        for k in range(count):
            belief[k] = belief[k] * fits[i, k] + 1e-100
            pool += belief[k] * frequencies[k]
        scale = 1 / pool
        for k in range(count):
            chance = min(leave[k] * odds[i], 0.5)
            belief[k] = (belief[k] * (1 - chance) + chance * spread[k] * (pool - belief[k] * frequencies[k])) * scale
    return states


@kernel
def smoothed_wave(residuals: Floats, wave: Floats) -> Floats:
    """Return the best linear estimate of the wave in standardized residuals, taken as 0 beyond their ends.

    `wave` is the white variance, the wave's variance and its coefficient. The Wiener filter falls off geometrically.
    """
    white, ar = wave[0], wave[2]
    innovation = wave[1] * (1 - ar * ar)
    middle = innovation + white * (1 + ar * ar)
    root = math.sqrt(middle * middle - 4 * (white * ar) ** 2)
    decay, gain = 2 * white * ar / (middle + root), innovation / root
    smooth = np.empty(residuals.size)
    running = 0.0
    for i in range(residuals.size):
        smooth[i] = running = decay * running + residuals[i]
    running = 0.0
    for i in range(residuals.size - 1, -1, -1):
        smooth[i] = gain * (smooth[i] + running)
        running = decay * (running + residuals[i])
    return smooth
