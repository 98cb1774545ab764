"""The sample sheet."""

import logging
from pathlib import Path

import pandas as pd

from cnseg.core.sample import SHEET
from cnseg.errors import InputError
from cnseg.io.columns import listing
from cnseg.io.dialect import MISSING, CellError, NumberReader, column_key
from cnseg.io.names import checked_name
from cnseg.io.sources import Item
from cnseg.io.table import Column, Table, listed, shown
from cnseg.specs.base import params
from cnseg.specs.shared import FitOptions

_ROLES = {
    "sample": ("sample", "sample id", "sample name", "ID"),
    "file": ("file", "path", "file name", "file path"),
    "role": ("role",),
    "normal": ("normal", "matched normal", "normal sample", "normal id"),
    "sex": ("sex", "gender"),
    "purity": ("purity", "tumour purity", "tumor purity", "cellularity", "tumour fraction", "tumor fraction"),
    "ploidy": ("ploidy",),
}
_WORDS: dict[str, dict[str, str | None]] = {
    "role": dict.fromkeys(("tumour", "tumor", "t", "case"), "tumour")
    | dict.fromkeys(("normal", "n", "control"), "normal"),
    "sex": dict.fromkeys(("xx", "female", "f"), "XX")
    | dict.fromkeys(("xy", "male", "m"), "XY")
    | dict.fromkeys(("unknown", "u")),
}

log = logging.getLogger("cnseg")


def _words(table: Table, frame: pd.DataFrame, name: str) -> pd.Series:
    keys, words = frame[name].map(column_key, na_action="ignore"), _WORDS[name]
    choices = " or ".join(dict.fromkeys(filter(None, words.values())))
    unknown = keys.notna() & ~keys.isin(list(words))
    table.refuse(frame, unknown, lambda row: f"{name} is {shown(row[name])}. Write {choices}, or leave it empty.")
    return keys.map(words).astype("str")


def _numbers(table: Table, frame: pd.DataFrame, name: str) -> pd.Series:
    text = frame[name].fillna("")
    try:
        numbers = NumberReader().read(text.str.removesuffix("%").tolist(), whole=False)
    except CellError as error:
        raise InputError(f"{name} {shown(text.iloc[error.row])} {error}", table.path, text.index[error.row]) from None
    values = pd.Series(numbers, frame.index)
    values = values.mask(text.str.endswith("%"), (values / 100).round(10))
    about = next(param.about for param in params(FitOptions) if param.name == name)
    advice = f"It must be from {about.low:g} to {about.high:g}" + (", or have a % sign." if name == "purity" else ".")
    outside = values.notna() & ~values.between(about.low, about.high)  # type: ignore[arg-type]
    table.refuse(frame, outside, lambda row: f"{name} is {row[name]}. {advice}")
    return values


def _per_sample(table: Table, frame: pd.DataFrame, name: str) -> pd.Series:
    """Give all of a sample's rows the value that one of them states."""
    first = frame.groupby("sample")[name].transform("first")
    differs = frame[name].notna() & (frame[name] != first)
    table.refuse(frame, differs, lambda row: f"{row['sample']!r} has another {name} on an earlier line.")
    return first


def read_sheet(source: Item) -> pd.DataFrame:
    """Read a sample sheet as `SHEET`. Only `sample` and `role` are never missing; files need not exist."""
    table = Table(source, _ROLES, least=1, ragged=True)
    path = table.path
    found = {name: at for name in SHEET if (at := table.find(name)) is not None}
    if "sample" not in found:
        raise InputError(f"a sample sheet needs a column named sample, but {listing(table)}.", path, table.header_line)
    if unused := [name for at, name in enumerate(table.header) if name and at not in found.values()]:
        log.info("%s: columns not used: %s", path, listed(unused))
    frame = table.read({name: Column(at, "text") for name, at in found.items()})
    if frame.empty:
        raise InputError("the sample sheet lists no samples.", path)
    frame = frame.reindex(columns=list(SHEET), fill_value="").astype("str")
    for line, sample in zip(frame.index, frame["sample"], strict=True):
        checked_name(sample, path, line)
    for name in SHEET[1:]:
        is_sample = frame[name].isin(frame["sample"]) & (name == "normal")
        frame[name] = frame[name].mask(frame[name].isin((*MISSING, "-")) & ~is_sample)
    frame = frame.assign(**{name: _words(table, frame, name) for name in ("role", "sex")})
    frame = frame.assign(**{name: _numbers(table, frame, name) for name in ("purity", "ploidy")})
    frame = frame.assign(**{name: _per_sample(table, frame, name) for name in SHEET[2:]})
    table.refuse(frame, frame.duplicated(["sample", "file"]), lambda row: f"{row['sample']!r} is listed twice.")
    table.refuse(frame, frame["normal"] == frame["sample"], lambda row: f"{row['sample']!r} is its own normal.")
    frame["role"] = frame["role"].fillna(frame["sample"].isin(frame["normal"]).map({True: "normal", False: "tumour"}))
    frame["file"] = frame["file"].map(lambda name: str(Path(path).parent / name), na_action="ignore").astype("str")
    return frame.reset_index(drop=True)
