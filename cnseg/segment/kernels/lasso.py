"""One-dimensional total variation, solved exactly for one penalty. Twin: tests/twins/lasso.py."""

from __future__ import annotations

import numpy as np

from cnseg.core.arrays import Floats
from cnseg.core.jit import kernel


@kernel
def total_variation_fit(values: Floats, weight: Floats, penalty: Floats) -> Floats:
    """Return the b that minimizes sum(weight * (values - b)²) / 2 + sum(penalty[i] * |b[i] - b[i-1]|), in O(n) time.

    This is Johnson's (2013) dynamic programme. The derivative of the best cost so far, as a function of the last
    level, is piecewise linear and rising. Its kinks are kept in a double-ended queue; a step clips it to plus and
    minus the penalty, and the clipping points bound the previous level on the way back. `penalty[0]` is not used.
    """
    n = values.size
    kink, slope, intercept = np.empty(2 * n + 1), np.empty(2 * n + 1), np.empty(2 * n + 1)
    low, high = np.empty(n), np.empty(n)
    head, tail, bound = n, n - 1, 0.0
    for i in range(n):
        limit = penalty[i + 1] if i + 1 < n else 0.0  # after the last value, this finds the derivative's zero
        a, b = weight[i], -weight[i] * values[i] - bound
        while head <= tail and a * kink[head] + b < -limit:
            a, b, head = a + slope[head], b + intercept[head], head + 1
        c, d = weight[i], -weight[i] * values[i] + bound
        while head <= tail and c * kink[tail] + d > limit:
            c, d, tail = c - slope[tail], d - intercept[tail], tail - 1
        low[i], high[i] = (-limit - b) / a, (limit - d) / c
        head, tail, bound = head - 1, tail + 1, limit
        kink[head], slope[head], intercept[head] = low[i], a, b + limit
        kink[tail], slope[tail], intercept[tail] = high[i], -c, limit - d
    for i in range(n - 2, -1, -1):
        low[i] = min(max(low[i + 1], low[i]), high[i])
    return low
