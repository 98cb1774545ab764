"""exp and log in single precision, as plain arithmetic. After an edit here, delete the cached kernels.

A loop that calls the C library's is not vectorized. These are also the same on every CPU.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from cnseg.core.jit import inner

#: Any constant that meets a float32 must be one too, or numba goes on in double precision.
HALF, ONE, LN2, LOG2E = np.array([0.5, 1, math.log(2), 1 / math.log(2)], np.float32)
_E2, _E3, _E4, _E5, _E6 = np.array([1 / math.factorial(n) for n in range(2, 7)], np.float32)
_L1, _L3, _L5, _L7 = np.array([2 / n for n in (1, 3, 5, 7)], np.float32)
_MANTISSA_BITS, _LOWEST = 23, np.float32(-80)
#: Adding this rounds a float32 to a whole number, which is then in its last bits.
_ROUNDER = np.float32(1.5 * 2**_MANTISSA_BITS)
_ROOT_HALF_BITS = np.float32(0.5**0.5).view(np.int32)


@inner
def exp32(x: Any) -> Any:
    """Return exp of a float32 under 80, which counts as no less than -80."""
    x = max(x, _LOWEST)
    shifted = np.float32(x * LOG2E + _ROUNDER)
    r = x - (shifted - _ROUNDER) * LN2
    series = np.float32(ONE + r * (ONE + r * (_E2 + r * (_E3 + r * (_E4 + r * (_E5 + r * _E6))))))
    return np.int32(series.view(np.int32) + (shifted.view(np.int32) << _MANTISSA_BITS)).view(np.float32)


@inner
def log32(x: Any) -> Any:
    """Return the log of a positive, normal float32."""
    bits = np.float32(x).view(np.int32)
    power = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS)
    near_one = np.int32(bits - (power << _MANTISSA_BITS)).view(np.float32)
    s = (near_one - ONE) / (near_one + ONE)
    return np.float32(power) * LN2 + s * (_L1 + s * s * (_L3 + s * s * (_L5 + s * s * _L7)))
