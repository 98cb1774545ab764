"""Tab-separated output. A float is written as the shortest text that reads back as the same float."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cnseg.core.arrays import Ints
from cnseg.errors import InputError

#: Rows formatted at a time, so that the text of a long table is never in memory whole.
_BATCH_ROWS = 1 << 17


def _quoted(text: pa.Array) -> pa.Array:
    """Quote, as CSV does, only the cells that a reader would otherwise change or take for a comment."""
    special = pc.match_substring_regex(text, r'^#|["\t\r\n]')
    if not pc.any(special).as_py():
        return text
    if broken := text.filter(pc.match_substring_regex(text, r"[\t\r\n]")).to_pylist():
        raise InputError(f"{broken[0]!r} holds a tab or a line break, which a table cannot. Rename it.")
    return pc.if_else(special, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text)


class _Cells(NamedTuple):
    """The text of a column, or of neighbouring ones: `texts[codes]`, or `texts` itself if there are no codes."""

    texts: pa.Array
    codes: Ints | None = None


def _texts(values: pa.Array) -> pa.Array:
    is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
    texts = values.cast(pa.string())
    return (_quoted(texts) if is_text else texts).fill_null("NA")


def _cells(column: pd.Series) -> _Cells:
    """Format each distinct value once: names repeat, and so do rounded floats."""
    if isinstance(values := column.array, pd.Categorical):
        texts = _texts(pa.array([*values.categories.tolist(), None]))
        return _Cells(texts, np.where(values.codes < 0, len(texts) - 1, values.codes.astype(np.int64)))
    array = pa.array(column.to_numpy() if column.dtype.kind in "iuf" else column, from_pandas=True)
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if not pa.types.is_floating(array.type):
        return _Cells(_texts(array))
    array = array.dictionary_encode(null_encoding="encode")
    return _Cells(_texts(array.dictionary), array.indices.to_numpy().astype(np.int64))


def _fused(columns: Iterable[_Cells]) -> list[_Cells]:
    """Joining costs by the cell, so neighbours with few combinations of values are joined first, once for each."""
    fused: list[_Cells] = []
    for right in columns:
        left, size = fused[-1] if fused else _Cells(pa.array([])), len(right.texts)
        if left.codes is None or right.codes is None or 4 * len(left.texts) * size > len(right.codes):
            fused.append(right)
        else:
            first, second = np.divmod(np.arange(len(left.texts) * size), size)
            texts = pc.binary_join_element_wise(left.texts.take(first), right.texts.take(second), "\t")
            fused[-1] = _Cells(texts, left.codes * size + right.codes)
    return fused


def _lines(columns: Iterable[pd.Series]) -> pa.Buffer:
    *others, last = _fused(map(_cells, columns))
    last = last._replace(texts=pc.binary_join_element_wise(last.texts, "", "\n"))
    cells = [texts if codes is None else pc.take(texts, codes, boundscheck=False) for texts, codes in (*others, last)]
    lines = pc.binary_join_element_wise(*cells, "\t")
    _, offsets, text = lines.buffers()
    return text[: np.frombuffer(offsets, np.int32)[len(lines)]]


class TableWriter:
    """Writes `comments`, the header, and then the `columns` of each frame it is given. Missing values become NA."""

    def __init__(
        self, path: Path, columns: Iterable[str], comments: Iterable[str] = (), prefix: str = "", append: bool = False
    ) -> None:
        self.columns, self.rows = list(columns), 0
        header = prefix + "\t".join(_quoted(pa.array(self.columns, pa.string())).to_pylist())
        self._file = Path(path).open("ab" if append else "wb")  # noqa: SIM115
        if not append:
            self._file.write("".join(f"{line}\n" for line in (*comments, header)).encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def write(self, frame: pd.DataFrame) -> None:
        """Append the rows of a frame."""
        for first in range(0, len(frame), _BATCH_ROWS):
            batch = frame.iloc[first : first + _BATCH_ROWS] if len(frame) > _BATCH_ROWS else frame
            self._file.write(_lines(batch[name] for name in self.columns))
        self.rows += len(frame)


def write_table(frame: pd.DataFrame, path: Path, prefix: str = "", append: bool = False) -> None:
    """Write all the columns of a frame. `prefix` goes before the header, as a BED's # does; `append` adds rows only."""
    with TableWriter(path, list(frame.columns), prefix=prefix, append=append) as writer:
        writer.write(frame)
