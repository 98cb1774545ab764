"""cnseg's own result tables. Each reads back as it was written, further columns included."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cnseg.core.schemas.calls import ARMS, CALL_COLOURS, CALL_NAMES, CALLS, LANDSCAPE, SAMPLES
from cnseg.core.schemas.cohort import REGIONS, SCORES
from cnseg.core.schemas.genes import GENES
from cnseg.core.schemas.segments import BREAKPOINTS
from cnseg.errors import InputError
from cnseg.io.names import Roll
from cnseg.io.table import Column, Kind, Table, shown
from cnseg.io.writing import write_table
from cnseg.specs.shared import SEXES

#: Names, in which NA is a name like any other.
_NAMES = {"sample", "chrom", "gene", "samples", "genes"}
_TEXTS = {
    "call",
    "type",
    "arm",
    "purity_status",
    "purity_alternatives",
    "sex",
    "qc",
    "qc_reason",
    "role",
    "cytoband",
    "given",
    "reference_sex",
}
_FLAGS = {"kept", "subclonal", "split", "no_probes"}
_WORDS: dict[str, Sequence[str]] = {
    "call": CALL_NAMES,
    "type": ("gain", "loss"),
    "purity_status": ("estimated", "ambiguous", "not_estimable", "given"),
    "sex": SEXES,
    "qc": ("pass", "warn", "fail"),
    "role": ("tumour", "normal"),
    **dict.fromkeys(_FLAGS, ("true", "false")),
}
_POSITIONS = {"start", "end", "position", "low", "high", "peak_start", "peak_end"}
_ONE_BASED = ("position", "low", "high")
#: IGV and Galaxy take columns 10 to 12 of a BED for exons, so ours follow a complete BED12.
_BED12 = ("name", "bedScore", "strand", "thickStart", "thickEnd", "itemRgb", "blockCount", "blockSizes", "blockStarts")
_RGB = {call: ",".join(map(str, bytes.fromhex(colour[1:]))) for call, colour in CALL_COLOURS.items()}
_WRITTEN_NUMBER = r"NA|-?(inf|(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?)"


def _kind(name: str, known: Sequence[str]) -> Kind:
    if name in ("sample", "chrom"):
        return "name"
    if name in _NAMES | _TEXTS | _FLAGS or name not in known:
        return "text"
    return "position" if name in _POSITIONS else "number"


def _typed(name: str, text: pd.Series) -> pd.Series:
    """Type a column of text. One that the model does not list holds flags or numbers if every cell is one."""
    if name in _NAMES:
        return text.astype("str")
    if name not in _TEXTS:
        lower = text.str.lower()
        if (len(text) or name in _FLAGS) and lower.isin(["true", "false"]).all():
            return lower == "true"
        if text.str.fullmatch(_WRITTEN_NUMBER).all():
            return text.mask(text == "NA").astype(np.float64)
    return text.mask(text == "NA")


def _read_file(path: Path, known: Sequence[str], what: str, needed: Sequence[str]) -> pd.DataFrame:
    table = Table(path, {name: [name] for name in known})
    names = dict(enumerate(table.header)) | {at: name for name in known if (at := table.find(name)) is not None}
    if lacking := [name for name in needed if name not in names.values()]:
        raise InputError(f"this is not {what}: it has no column {lacking[0]!r}.", path, table.header_line)
    filler = _BED12 if "itemRgb" in table.header else ()
    columns = {name: Column(at, _kind(name, known)) for at, name in names.items() if name and name not in filler}
    frame = table.read(columns)
    for name in [name for name, column in columns.items() if column.kind == "text"]:
        if filler:
            frame[name] = frame[name].mask(frame[name] == ".", "")
        if name in _FLAGS:
            frame[name] = frame[name].str.lower().replace("na", "NA")
        if name in _WORDS and name in known:
            cause = f"{name} must be one of {', '.join(_WORDS[name])}."
            table.refuse(frame, ~frame[name].isin([*_WORDS[name], "NA"]), cause)
    if "end" in frame:
        table.refuse(frame, frame["end"] < frame["start"], lambda row: f"end ({shown(row['end'])}) is before start.")
    return frame


def _read(paths: Iterable[Path], known: Sequence[str], what: str, needed: Sequence[str] | None = None) -> pd.DataFrame:
    frames, roll = [], Roll()
    for path in paths:
        frames.append(frame := _read_file(path, known, what, needed or known))
        if "sample" in frame:
            names = frame["sample"] if "purity_status" in known else frame["sample"].drop_duplicates()
            for line, name in zip(names.index, names, strict=True):
                roll.add(name, path, line)
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=list(known), dtype="str")
    for name in frame.columns:
        if _kind(name, known) in ("name", "text"):
            frame[name] = _typed(name, frame[name].astype("str").fillna("NA"))
    return _ordered(frame, known)


def _ordered(frame: pd.DataFrame, known: Sequence[str]) -> pd.DataFrame:
    return frame[[*(name for name in known if name in frame), *(name for name in frame.columns if name not in known)]]


def _write_bed(frame: pd.DataFrame, label: pd.Series, call: pd.Series, path: Path, append: bool = False) -> None:
    start, end = frame["start"].astype(np.int64), frame["end"].astype(np.int64)
    colour = call.astype("str").map(_RGB).fillna(_RGB["neutral"])
    standard = dict(zip(_BED12, (label, 0, ".", start, end, colour, 1, end - start, 0), strict=True))
    ours = {str(name): column for name, column in frame.items() if name not in ("chrom", "start", "end")}
    # bedtools drops an empty last cell and then finds the row too short.
    ours |= {name: column.mask(column == "", ".") for name, column in ours.items() if column.dtype in ("str", object)}
    write_table(
        pd.DataFrame({"chrom": frame["chrom"], "start": start, "end": end} | standard | ours), path, "#", append
    )


def holds_regions(path: Path) -> bool:
    """Tell a BED of recurrent regions from one of calls."""
    table = Table(path, {name: [name] for name in REGIONS})
    return table.find("type") is not None and table.find("q_value") is not None


def read_calls(paths: Iterable[Path]) -> pd.DataFrame:
    """Read calls BEDs as `CALLS`."""
    return _read(paths, [*CALLS.required], CALLS.what)


def write_calls(calls: pd.DataFrame, path: Path, append: bool = False) -> None:
    """Write calls as a BED, each named by its sample and call."""
    label = calls["sample"].astype("str") + ":" + calls["call"].astype("str").fillna("NA")
    _write_bed(_ordered(calls, [*CALLS.required]), label, calls["call"], path, append)


def read_regions(paths: Iterable[Path]) -> pd.DataFrame:
    """Read BEDs of recurrent regions as `REGIONS`."""
    return _read(paths, [*REGIONS.required], REGIONS.what)


def write_regions(regions: pd.DataFrame, path: Path) -> None:
    """Write recurrent regions as a BED."""
    _write_bed(_ordered(regions, [*REGIONS.required]), regions["type"], regions["type"], path)


def read_breakpoints(paths: Iterable[Path]) -> pd.DataFrame:
    """Read breakpoint tables as `BREAKPOINTS`."""
    frame = _read(paths, [*BREAKPOINTS.required], BREAKPOINTS.what)
    return frame.assign(**{name: frame[name] - 1 for name in _ONE_BASED})


def write_breakpoints(breakpoints: pd.DataFrame, path: Path, append: bool = False) -> None:
    """Write breakpoints, 1-based like the SEG that they describe."""
    write_table(breakpoints.assign(**{name: breakpoints[name] + 1 for name in _ONE_BASED}), path, append=append)


def read_samples(paths: Iterable[Path]) -> pd.DataFrame:
    """Read sample tables, which have those columns of `SAMPLES` that their stage could fill."""
    return _read(paths, [*SAMPLES], SAMPLES.what, ("sample", "purity", "purity_status"))


def read_arms(paths: Iterable[Path]) -> pd.DataFrame:
    """Read arm calls as `ARMS`."""
    return _read(paths, [*ARMS.required], ARMS.what)


def read_landscape(paths: Iterable[Path]) -> pd.DataFrame:
    """Read purity landscapes as `LANDSCAPE`."""
    return _read(paths, [*LANDSCAPE.required], LANDSCAPE.what)


def read_genes(paths: Iterable[Path]) -> pd.DataFrame:
    """Read gene tables as `GENES`."""
    return _read(paths, [*GENES.required], GENES.what)


def read_scores(paths: Iterable[Path]) -> pd.DataFrame:
    """Read score tracks as `SCORES`."""
    return _read(paths, [*SCORES.required], SCORES.what)


def read_result(paths: Iterable[Path], columns: Sequence[str], what: str) -> pd.DataFrame:
    """Read any other table that `write_table` wrote. Of `columns`, those that are not names or flags are numbers."""
    return _read(paths, columns, what)
