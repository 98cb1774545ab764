"""Each probe's most likely copy state. Twins: tests/twins/states.py."""

from __future__ import annotations

import math

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.jit import kernel

MOST_NATS = 40.0  # that one probe can hold against a state
LEAST_ODDS = math.exp(-MOST_NATS)


@kernel
def median_states(
    values: Floats, precision: Floats, ease: Floats, levels: Floats, shares: Floats, leave: Floats
) -> Ints:
    """Return each probe's posterior median state in a hidden Markov chain, in O(n K) time.

    State k sits at `levels[k]`. It is left with chance `leave[k] * exp(ease[i])`, at most a half, for another state,
    chosen in proportion to `shares`, which sum to 1 and also give the first state.
    """
    n, count = values.size, levels.size
    forward, fits = np.empty((n, count)), np.empty((n, count))
    belief, moving, spread = np.empty(count), np.empty(count), np.empty(count)
    eased = np.empty(n)
    for k in range(count):
        belief[k], spread[k] = shares[k], 1 / (1 - shares[k])
    for i in range(n):
        eased[i] = math.exp(ease[i]) if i else 0.0
        pool = total = 0.0
        for k in range(count):
            left = belief[k] * min(leave[k] * eased[i], 0.5)
            belief[k], moving[k] = belief[k] - left, left * spread[k]
            pool += moving[k]
        for k in range(count):
            misfit = 0.5 * precision[i] * (values[i] - levels[k]) ** 2
            fits[i, k] = math.exp(-misfit) if misfit < MOST_NATS else LEAST_ODDS
            belief[k] = (belief[k] + (pool - moving[k]) * shares[k]) * fits[i, k] + 1e-200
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
            pool += belief[k] * shares[k]
        scale = 1 / pool
        for k in range(count):
            chance = min(leave[k] * eased[i], 0.5)
            belief[k] = (belief[k] * (1 - chance) + chance * spread[k] * (pool - belief[k] * shares[k])) * scale
    return states


@kernel
def smoothed_wave(residuals: Floats, wave: Floats) -> Floats:
    """Return the best linear estimate of the wave in standardized residuals, taken as 0 beyond their ends.

    `wave` is the white variance, the wave's variance and its coefficient. The Wiener filter falls off geometrically.
    """
    white, memory = wave[0], wave[2]
    fresh = wave[1] * (1 - memory * memory)
    middle = fresh + white * (1 + memory * memory)
    root = math.sqrt(middle * middle - 4 * (white * memory) ** 2)
    decay, gain = 2 * white * memory / (middle + root), fresh / root
    smooth = np.empty(residuals.size)
    running = 0.0
    for i in range(residuals.size):
        smooth[i] = running = decay * running + residuals[i]
    running = 0.0
    for i in range(residuals.size - 1, -1, -1):
        smooth[i] = gain * (smooth[i] + running)
        running = decay * (running + residuals[i])
    return smooth
