"""The types of arrays, and rounding for output.

A stage rounds the floats that it returns, so a table that was written and read again is the same table, and
`cnseg run` equals the chained stages.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
FloatMatrix = NDArray[np.float64]
Float32Matrix = NDArray[np.float32]
IntMatrix = NDArray[np.int64]
#: A small table as equally long arrays.
Columns = dict[str, NDArray[Any]]


def rounded(values: ArrayLike, decimals: int = 4) -> Floats:
    """Round for output. Adding zero turns -0.0 into 0.0."""
    return np.asarray(values, dtype=np.float64).round(decimals) + 0.0


def significant(values: ArrayLike, digits: int = 3) -> Floats:
    """Round probabilities for output."""
    listed, pattern = np.ravel(values).tolist(), f"%.{digits}g"
    shortened = {value: float(pattern % value) for value in set(listed)}
    return np.fromiter(map(shortened.__getitem__, listed), np.float64, len(listed))


def sums(group: Ints, values: ArrayLike) -> Floats:
    """Return the sum of the values in each group."""
    return np.asarray(np.bincount(group, values), np.float64)


def among(values: Ints, rising: Ints) -> Bools:
    """Like `np.isin`, and many times quicker for a few values."""
    return rising.take(rising.searchsorted(values), mode="clip") == values


def runs(values: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return the starts and the ends of the runs of equal values."""
    (edges,) = np.concatenate([[len(values) > 0], values[1:] != values[:-1], [True]]).nonzero()
    return edges[:-1], edges[1:]


def expand(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Return `i` and `j` for every `j` in `first[i]:last[i]`."""
    counts = np.maximum(last - first, 0)
    owner = np.arange(len(first)).repeat(counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts - first).take(owner)
