"""The whole path of the unweighted lasso, for the published model. Twin: tests/twins/lasso.py."""

from __future__ import annotations

import numpy as np

from cnseg.core.arrays import Floats
from cnseg.core.jit import kernel
from cnseg.segment.kernels.tournament import build, tree_size, update


@kernel
def fuse(values: Floats, budget: float) -> tuple[Floats, Floats]:
    """Raise the penalty from 0, fusing neighbours, until the jumps' total size is at most `budget`; O(n log n).

    Return two arrays for the places before each value: the jumps of that exact solution, and the knots on the way.
    A knot is given as the total size of all jumps when this one vanished; infinity if it never did.
    Fused neighbours never part, and a jump keeps its sign, so a run's level is linear in the penalty.
    """
    n = values.size
    sums, sign, keys, knots = np.empty(n + 1), np.empty(n + 1), np.empty(n + 1), np.empty(n + 1)
    previous, following = np.empty(n + 1, np.int64), np.empty(n + 1, np.int64)
    for i in range(n + 1):
        sums[i] = sums[i - 1] + values[i - 1] if i else 0.0
        sign[i] = (1.0 if values[i] > values[i - 1] else -1.0) if 0 < i < n else 0.0
        previous[i], following[i], keys[i], knots[i] = i - 1, i + 1, np.inf, np.inf
    size = shrink = penalty = 0.0  # the total size of the jumps is size - penalty * shrink
    for i in range(n):
        size += values[i] * (sign[i] - sign[i + 1])
        shrink += (sign[i] - sign[i + 1]) ** 2
    tree = np.empty(tree_size(keys.size), np.int64)
    build(tree, keys)
    e, stop = 1, n
    while True:
        while e <= stop:
            if 0 < e < n:
                i, k = previous[e], following[e]
                gap = sign[e] * ((sums[k] - sums[e]) / (k - e) - (sums[e] - sums[i]) / (e - i))
                closing = sign[e] * ((sign[e] - sign[k]) / (k - e) - (sign[i] - sign[e]) / (e - i))
                meets = gap / closing if closing > 0 else (np.inf if gap > 1e-12 else 0.0)
                update(tree, keys, e, max(meets, penalty))
            e = following[e]
        e = tree[1]
        if keys[e] == np.inf or size - keys[e] * shrink < budget - 1e-9:
            break
        penalty, i, k = keys[e], previous[e], following[e]
        knots[e] = max(size - penalty * shrink, 0.0)
        left, right, both = sign[i] - sign[e], sign[e] - sign[k], sign[i] - sign[k]
        size += both * (sums[k] - sums[i]) / (k - i)
        size -= left * (sums[e] - sums[i]) / (e - i) + right * (sums[k] - sums[e]) / (k - e)
        shrink += both * both / (k - i) - left * left / (e - i) - right * right / (k - e)
        update(tree, keys, e, np.inf)
        following[i], previous[k] = k, i
        e, stop = i, k
    if following[0] < n:
        penalty = max(penalty, (size - budget) / shrink)
    jumps = np.zeros(n)
    e, before = 0, 0.0
    while e < n:
        k = following[e]
        level = (sums[k] - sums[e] - penalty * (sign[e] - sign[k])) / (k - e)
        jumps[e] = level - before if e else 0.0
        e, before = k, level
    return jumps, knots[:n]
