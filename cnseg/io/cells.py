"""Numbers as people and spreadsheets write them. Plain ones never come here: pyarrow reads those."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cnseg.core.arrays import Floats

_MISSING_WORDS = ("NA", "N/A", "#N/A", "NaN", "Null", "None", "<NA>")
MISSING = ("", ".", *(case(word) for word in _MISSING_WORDS for case in (str, str.lower, str.upper)))

_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
_SPACED_GROUPS = r"^[-+]?[1-9]\d{0,2}([ '\x{2019}]\d{3})+([.,]\d*)?$"
_OTHER = {".": ",", ",": "."}


class CellError(ValueError):
    """The cell at `row` cannot be read."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


class AmbiguousError(CellError):
    """The cell may be either of two numbers."""


def is_number(cell: str) -> bool:
    """Tell whether a cell looks like a number in some locale."""
    return bool(_NUMBER.fullmatch(cell))


def _refuse(bad: pa.Array, cause: str, error: type[CellError] = CellError) -> None:
    if (row := pc.index(bad, True).as_py()) >= 0:
        raise error(row, cause)


class NumberReader:
    """Reads one table's numbers. What a column shows of the decimal mark settles `1,234` in those read after it."""

    def __init__(self) -> None:
        self.decimal: str | None = None

    def _groups_thousands(self, text: pa.Array, mark: str, whole: bool) -> bool:
        marked = pc.match_substring(text, mark)
        if not pc.any(marked).as_py():
            return False
        first, decimals = rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}", rf"([{_OTHER[mark]}]\d*)?$"
        grouped = pc.match_substring_regex(text, rf"{first}([{mark}]\d{{3}})*{decimals}")
        if pc.any(pc.and_not(grouped, pc.match_substring_regex(text, first + "$"))).as_py():
            self.decimal = _OTHER[mark]
            _refuse(pc.and_not(marked, grouped), f"does not use '{mark}' between thousands as the other rows do.")
        elif pc.any(pc.and_not(marked, grouped)).as_py():
            self.decimal = mark
        elif self.decimal is None and (whole or mark == ","):
            cause = f"is ambiguous: '{mark}' may mark thousands or decimals. Save it as a plain number."
            _refuse(grouped, cause, AmbiguousError)
        return self.decimal == _OTHER[mark]

    def read(self, cells: Sequence[str] | pa.ChunkedArray, whole: bool) -> Floats:
        """Return the numbers, NaN where missing. `whole` is for positions, where only a midpoint's half may go."""
        text = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else pa.array(cells, pa.string())
        text = pc.utf8_trim_whitespace(text)
        if not pc.all(pc.string_is_ascii(text)).as_py():
            text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\u2212", "-")
        text = pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)
        if pc.any(spaced := pc.match_substring_regex(text, _SPACED_GROUPS)).as_py():
            text = pc.if_else(spaced, pc.replace_substring_regex(text, r"[ '\x{2019}]", ""), text)
        for mark in [mark for mark in ",." if self._groups_thousands(text, mark, whole)]:
            text = pc.replace_substring(text, mark, "")
        text = pc.replace_substring(text, ",", ".")
        _refuse(pc.invert(pc.match_substring_regex(text, _PLAIN)), "is not a number. Write NA for a missing one.")
        numbers = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if whole:
            odd = np.isinf(numbers) | (np.floor(numbers * 2) < numbers * 2)
            _refuse(pa.array(odd), "is not a whole number of bases. Convert kb or Mb to bases.")
        return np.floor(numbers) if whole else numbers
