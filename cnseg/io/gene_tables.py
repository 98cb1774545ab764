"""The gene table and the gene-by-sample matrix, which are written as the samples arrive."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cnseg.core.schemas.base import SPAN, Schema, columns
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.core.schemas.genes import GENES
from cnseg.errors import InputError
from cnseg.io.sources import Item, origin
from cnseg.io.table import stacked
from cnseg.io.tables import checked_rows
from cnseg.io.writing import TableWriter

_MATRIX = Schema("a gene matrix from annotate-genes", columns("name", "gene") | SPAN, further="number")
_LOCUS = list(_MATRIX)
_NEUTRAL = CALL_NAMES.index("neutral")
#: The cell of each call's code, then of code -1, padded with zero bytes to one machine word.
_CELLS = np.array([b"\t-2", b"\t-1", b"\t0", b"\t1", b"\t2", b"\tNA"], dtype="S4").view(np.uint32)
#: Each write has a fixed cost, and a larger one holds more text in memory.
_CELLS_AT_ONCE, _SAMPLES_AT_ONCE = 1 << 22, 16


def _codes(genes: pd.DataFrame) -> NDArray[np.int8]:
    return pd.Categorical(genes["call"]).codes


def _altered(genes: pd.DataFrame) -> pd.DataFrame:
    codes = _codes(genes)
    return genes.take(np.flatnonzero((codes >= 0) & (codes != _NEUTRAL)))


class GeneTableWriter:
    """Writes every row of up to `full_samples` samples; if more arrive, only the altered rows of all."""

    def __init__(self, path: Path, full_samples: int) -> None:
        self._stack = ExitStack()
        self._writer = self._stack.enter_context(TableWriter(path, GENES))
        self._full_samples, self._samples = full_samples, 0
        self._held: list[pd.DataFrame] = []

    @property
    def reduced(self) -> bool:
        return self._samples > self._full_samples

    def __enter__(self) -> Self:
        return self

    def write(self, genes: pd.DataFrame) -> None:
        """Take one sample's rows."""
        self._samples += 1
        self._held.append(genes)
        if self.reduced and len(self._held) >= _SAMPLES_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        while self._held:
            rows, self._held = self._held[:_SAMPLES_AT_ONCE], self._held[_SAMPLES_AT_ONCE:]
            self._writer.write(stacked([_altered(genes) for genes in rows] if self.reduced else rows))

    def __exit__(self, *failure: object) -> None:
        with self._stack:
            if not any(failure):
                self._flush()


class GeneMatrixWriter:
    """Writes `gene chrom start end SAMPLE...` at the end, holding one byte a cell until then."""

    def __init__(self, path: Path) -> None:
        self._path, self._loci = path, pd.DataFrame(columns=_LOCUS)
        self._columns: dict[str, NDArray[np.int8]] = {}

    def __enter__(self) -> Self:
        return self

    def write(self, genes: pd.DataFrame) -> None:
        """Take one sample's rows."""
        if not self._columns:
            self._loci = genes[_LOCUS]
        self._columns[genes["sample"].iloc[0]] = _codes(genes)

    def __exit__(self, *failure: object) -> None:
        if any(failure):
            return
        # The common writer quotes the names and loci, but is too slow for thousands of columns.
        with TableWriter(self._path, [*_LOCUS, *self._columns]):
            pass
        header = self._path.read_bytes()
        with TableWriter(self._path, _LOCUS) as writer:
            writer.write(self._loci)
        loci, step = self._path.read_bytes().split(b"\n")[1:-1], 1 + _CELLS_AT_ONCE // max(len(self._columns), 1)
        with self._path.open("wb") as file:
            file.write(header)
            for first in range(0, len(loci), step):
                cells = _CELLS[np.stack([column[first : first + step] for column in self._columns.values()], axis=1)]
                for locus, row in zip(loci[first : first + step], cells, strict=True):
                    file.write(locus + row.tobytes().translate(None, b"\0") + b"\n")


def read_gene_matrix(source: Item) -> pd.DataFrame:
    """Return a table indexed by gene, with a column of -2 to 2 or NaN for each sample."""
    if isinstance(source, pd.DataFrame) and "gene" not in source:
        source = source.rename_axis("gene").reset_index().assign(chrom="", start=0, end=0)
    parts = []
    for rows in checked_rows(source, _MATRIX):
        part = rows.table.drop_columns(_LOCUS).to_pandas().astype(np.float32)
        values = part.to_numpy()
        if len(wrong := np.flatnonzero(((abs(values) > 2) | (values % 1 > 0)).any(axis=1))):
            raise InputError("a cell is not one of -2, -1, 0, 1, 2 and NA.", origin(source), int(rows.lines[wrong[0]]))
        parts.append(pd.DataFrame(values, pd.Index(rows.table["gene"].to_pylist(), dtype="str"), part.columns))
    return pd.concat(parts)
