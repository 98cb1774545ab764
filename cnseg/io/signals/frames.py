"""Signals from a wide table in memory, for the Python API."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cnseg.core.arrays import Floats, Ints
from cnseg.core.genome import Genome
from cnseg.core.signal import Signal
from cnseg.errors import InputError
from cnseg.io.columns import ROLES
from cnseg.io.dialect import column_key
from cnseg.io.limits import MAX_POSITION
from cnseg.io.names import Roll, one_spelling
from cnseg.io.signals.bins import half_open, with_values
from cnseg.io.signals.scales import with_scale
from cnseg.specs.reading import ReadingOptions

_SOURCE = "the table"


def _numbers(column: pd.Series) -> Floats:
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"column {column.name!r} must hold numbers: {error}.", _SOURCE) from None


def _positions(column: pd.Series) -> Ints:
    values = _numbers(column)
    if not np.all((values >= 0) & (values <= MAX_POSITION)):
        raise InputError(f"column {column.name!r} has a missing or impossible position.", _SOURCE)
    return values.astype(np.int64)


def _index_of(keys: list[str], given: str | None, *roles: str) -> int | None:
    names = [given] if given else [name for role in roles for name in ROLES[role]]
    return next((keys.index(key) for key in map(column_key, names) if key in keys), None)


def signals_from_frame(frame: pd.DataFrame, options: ReadingOptions | None = None) -> Iterator[Signal]:
    """Yield the samples of `chromosome position SAMPLE...` or `chromosome start end SAMPLE...`, read as a file is."""
    options, names = options or ReadingOptions(), [str(name) for name in frame.columns]
    keys = [column_key(name) for name in names]
    chrom, end = _index_of(keys, options.chrom_column, "chrom"), _index_of(keys, options.end_column, "end")
    start = _index_of(keys, options.start_column, "start", "position")
    samples = [at for at, name in enumerate(names) if at not in (chrom, start, end)]
    samples = [at for at in samples if names[at] in options.value_column or not options.value_column]
    if chrom is None or start is None or not samples or frame.empty:
        raise InputError(
            "it needs rows, and the columns chromosome, position (or start and end) and a sample.", _SOURCE
        )
    if frame.iloc[:, chrom].isna().any():
        raise InputError("a chromosome is missing.", _SOURCE)
    first, last = _positions(frame.iloc[:, start]), None if end is None else _positions(frame.iloc[:, end])
    if last is not None and np.any(last < first):
        raise InputError(f"end is before start in the row labelled {frame.index[last < first][0]}.", _SOURCE)
    first, last = half_open(first, last, None)
    chromosomes = one_spelling(pd.Categorical(frame.iloc[:, chrom].astype("str")), Genome.of(options.genome))
    shared, roll = pd.DataFrame({"chrom": chromosomes, "start": first, "end": last}, copy=False), Roll()
    for at in samples:
        bins = with_values(shared, _numbers(frame.iloc[:, at]))
        yield with_scale(Signal(roll.add(names[at], _SOURCE), bins, "", _SOURCE), options.scale)
