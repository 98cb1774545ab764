"""The stationary bootstrap of Politis and Romano (1994). Twin: tests/twins/resample.py."""

from __future__ import annotations

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.jit import kernel


@kernel
def join_blocks(values: Floats, starts: Ints, lengths: Ints, size: int) -> Floats:
    """Return the first `size` values of the blocks laid end to end. A block wraps from the last value to the first."""
    joined = np.empty(size)
    filled = 0
    for block in range(starts.size):
        source = starts[block]
        for _ in range(min(lengths[block], size - filled)):
            joined[filled] = values[source]
            filled += 1
            source = source + 1 if source + 1 < values.size else 0
    return joined[:filled]
