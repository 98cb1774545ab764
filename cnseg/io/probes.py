"""The probe table: normalize's output, which users store."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cnseg.core.genome import Genome
from cnseg.core.schemas.probes import PROBE_CLASSES, PROBES
from cnseg.errors import InputError
from cnseg.io.limits import MAX_ROWS
from cnseg.io.names import Roll, one_spelling
from cnseg.io.table import Column, Kind, Table, shown, stacked
from cnseg.io.writing import TableWriter

FORMAT_VERSION = 1
_TITLE, _COUNT = "#cnseg probe table, format ", "#rows "
#: The count is filled in when the last row has been written, so its room is fixed.
_COUNT_DIGITS = 12
_KINDS: dict[str, Kind] = {
    **{"sample": "name", "chrom": "name", "start": "position", "end": "position"},
    **{"log2": "number", "weight": "number", "class": "name"},
}
_ROLES = {name: [name] for name in PROBES}


class ProbeWriter(TableWriter):
    """Writes a probe table sample by sample. `notes` say what was done to the values."""

    def __init__(self, path: Path, notes: Iterable[str] = ()) -> None:
        self._title = f"{_TITLE}{FORMAT_VERSION}"
        unfinished = _COUNT + "9" * _COUNT_DIGITS
        super().__init__(path, PROBES, [self._title, unfinished, *(f"# {' '.join(note.split())}" for note in notes)])

    def __exit__(self, *failure: object) -> None:
        if not any(failure):
            self._file.seek(0)
            self._file.write(f"{self._title}\n{_COUNT}{self.rows:0{_COUNT_DIGITS}}".encode())
        super().__exit__(*failure)


def _stated(table: Table, label: str) -> int:
    found = (re.match(rf'"?{label}(\d{{1,18}})', line) for line in table.preamble)
    return next((int(match[1]) for match in found if match), 0)


def is_probe_table(table: Table) -> bool:
    """Tell whether a table says that it is a probe table, and refuse one of a later format."""
    version = _stated(table, _TITLE)
    if version > FORMAT_VERSION:
        cause = f"this probe table has format {version}, and this cnseg reads format {FORMAT_VERSION}. Upgrade cnseg."
        raise InputError(cause, table.path, 1)
    return version > 0


def check_complete(table: Table, rows: int) -> None:
    """Refuse a probe table in which fewer rows were found than it states."""
    if rows < (stated := _stated(table, _COUNT)):
        cause = f"the file is cut off: it has {rows:,} of its {stated:,} rows."
        raise InputError(f"{cause} If you removed rows on purpose, delete the #rows line too.", table.path)


def _runs(table: Table) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each stretch of rows that belongs to one sample."""
    is_probe_table(table)
    columns = {name: Column(at, kind) for name, kind in _KINDS.items() if (at := table.find(name)) is not None}
    if len(columns) < len(_KINDS):
        cause = f"this is not a probe table, whose columns are {' '.join(PROBES)}. Make one with cnseg normalize."
        raise InputError(cause, table.path)
    rows = 0
    for frame in table.batches(columns):
        sample: Any = frame["sample"].array
        edges = [0, *(np.flatnonzero(np.diff(sample.codes)) + 1), len(frame)]
        for first, last in pairwise(edges):
            yield str(sample[first]), frame.iloc[first:last]
        rows += len(frame)
    check_complete(table, rows)


def _one_sample(table: Table, name: str, parts: list[pd.DataFrame]) -> pd.DataFrame:
    frame = stacked(parts)
    parts.clear()
    chrom, kind = one_spelling(pd.Categorical(frame["chrom"]), genome=Genome()), pd.Categorical(frame["class"])
    start, end, log2, weight = (frame[column].to_numpy() for column in ("start", "end", "log2", "weight"))
    classes = pd.Index(PROBE_CLASSES).get_indexer(kind.categories).astype(np.int8)[kind.codes]
    table.refuse(frame, classes < 0, lambda row: f"the class {shown(row['class'])} is not one of {PROBE_CLASSES}.")
    table.refuse(frame, end <= start, lambda row: f"end ({row['end']}) is not after start ({row['start']}).")
    table.refuse(frame, np.isinf(log2) | np.isinf(weight) | (weight < 0), "an infinite value or a negative weight.")
    changes = np.concatenate([[True], chrom.codes[1:] != chrom.codes[:-1]])
    disorder = ~changes & (np.diff(start, prepend=0) < 0)
    disorder[changes] = pd.Index(chrom.codes[changes]).duplicated()
    table.refuse(frame, disorder, "the probes are not in order. Pass the table through cnseg normalize.")
    columns = {
        "sample": pd.Categorical.from_codes(np.zeros(len(frame), np.int8), pd.Index([name])),
        "chrom": chrom,
        "start": start,
        "end": end,
        "log2": log2,
        "weight": weight,
        "class": pd.Categorical.from_codes(classes, pd.Index(PROBE_CLASSES)),
    }
    return pd.DataFrame(columns, copy=False)


def read_probes(paths: Iterable[Path]) -> Iterator[pd.DataFrame]:
    """Yield one sample's probes at a time, in the order of the files."""
    roll = Roll()
    for path in paths:
        table, known = Table(path, _ROLES), len(roll.sources)
        for name, runs in groupby(_runs(table), key=lambda run: run[0]):
            parts, rows = [], 0
            for _, part in runs:
                parts.append(part)
                if (rows := rows + len(part)) > MAX_ROWS:
                    raise InputError(f"sample {name!r} has more than {MAX_ROWS:,} probes, which is the limit.", path)
            yield _one_sample(table, roll.add(name, path, int(parts[0].index[0])), parts)
        if len(roll.sources) == known:
            raise InputError("the probe table has no rows.", path)
