"""Which columns of a table of probes or bins hold what, and on which scale."""

import logging
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cnseg.errors import InputError
from cnseg.io.columns import VALUES, chosen, column_of, holds_fractions, holds_loci, holds_segments, listing
from cnseg.io.dialect import column_key
from cnseg.io.names import name_in_preamble
from cnseg.io.table import Column, Kind, Table, listed
from cnseg.specs.reading import ReadingOptions

_EXTRAS: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "weight": ("number", ("weight",)),
    "gc": ("number", ("gc", "gc content", "gc bias")),
    "mappability": ("number", ("mappability",)),
    "class": ("name", ("class",)),
    "on_target": ("name", ("on target",)),
    "use": ("name", ("use",)),
    "gene": ("name", ("gene",)),
}
#: Columns of numbers that describe a probe and are no sample.
_ANNOTATIONS = {
    *("id", "index", "name", "feature", "probe", "probeid", "probename", "snp", "clone", "marker", "strand"),
    *("length", "width", "bases", "blacklist", "residual", "baf", "ballelefreq", "band", "cytoband", "reptiming"),
    *("spread", "rmask", "totalcoverage", "normalizedcoverage", "duplicationrate", *map(column_key, VALUES)),
}
#: The key of a column that marks a table of test results, such as GISTIC's scores, whose columns are no samples.
_STATISTIC = re.compile(r"(log10)?[pq]val(ue)?s?|padj|fdr")
_ILLUMINA_COLUMN = re.compile(r"(.+)\.Log[ .]R[ .]Ratio", re.IGNORECASE)
_TRACK_NAME = re.compile(r'track .*?\bname=(?:"([^"]+)"|(\S+))')

log = logging.getLogger("cnseg")


@dataclass
class Layout:
    """`columns` say where a row is and what else is known of it. `values` gives each value column's own sample name.

    `scale` is what the format says of the values, if anything; `cnvkit` marks a column that is log2 of a ratio or of a
    depth. `one_based` is None where only the positions themselves can tell.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    values: dict[int, str | None] = field(default_factory=dict)
    scale: str | None = None
    one_based: bool | None = None


def track_name(preamble: list[str]) -> str | None:
    """Return the name on a UCSC track line."""
    return next((match[1] or match[2] for line in preamble if (match := _TRACK_NAME.match(line))), None)


def find_places(table: Table, options: ReadingOptions) -> dict[str, Column]:
    """Return the columns `chrom start [end]`, or a `locus` that holds them all."""
    chrom, start, end = (column_of(table, role, options) for role in ("chrom", "start", "end"))
    start = table.find("position") if start is None else start
    locus = table.find("locus") if chrom is None else chrom
    if start is None and locus is not None and (holds_loci(table, locus) or table.keys[:1] == ["features"]):
        return {"locus": Column(locus, "text")}
    if (
        (chrom, start, end) == (None, None, None)
        and not table.header
        and table.width > 3
        and not holds_fractions(table, 2)
    ):
        chrom, start, end = 0, 1, 2
    if chrom is None or start is None:
        what, flag = ("chromosome", "--chrom-column") if chrom is None else ("position", "--start-column")
        raise InputError(f"no {what} column: {listing(table)}. Name it with {flag}.", table.path, table.header_line)
    places = {"chrom": Column(chrom, "name", optional=True), "start": Column(start, "position", optional=True)}
    return places if end is None else places | {"end": Column(end, "position", optional=True)}


def _bed_like(table: Table, layout: Layout) -> None:
    """bedGraph, mosdepth's regions and QDNAseq's BED: the value is in the fourth or, after a name, the fifth column."""
    stranded = table.width == 6 and set(table.cells(5)) <= {"+", "-", "*"}
    if "end" not in layout.columns or not (table.width in (4, 5) or stranded):
        cause = f"cannot tell where the values are: {listing(table)}. Add a header, or give --value-column."
        raise InputError(cause, table.path)
    if table.width == 5 and table.is_numeric(3) and holds_fractions(table, 3):
        cause = "columns 4 and 5 both hold values, and there is no header to name their samples."
        raise InputError(f"{cause} Add one, or give --value-column.", table.path)
    layout.values = {min(table.width - 1, 4): None}
    if table.width > 4:
        layout.columns["gene"] = Column(3, "name", optional=True)


def _named_scale(table: Table, at: int) -> str | None:
    key = table.keys[at] if table.header else ""
    if key == "logratio" and table.named("SystematicName") is not None:
        return "log10"  # Agilent Feature Extraction
    if key == "log2" and "gene" in table.keys and {"weight", "class", "depth"}.isdisjoint(table.keys):
        return "cnvkit"
    return next((scale for name, scale in VALUES.items() if column_key(name) == key), None)


def _own_name(table: Table, at: int) -> str | None:
    if not table.header or table.keys[at] in map(column_key, VALUES):
        return None
    match = _ILLUMINA_COLUMN.fullmatch(table.header[at])
    return match[1] if match else table.header[at]


def _is_log2_of_depth(table: Table) -> bool:
    """Tell a coverage or reference .cnn from a .cnr, which has both columns too, and weights."""
    log2, depth = table.named("log2"), table.named("depth")
    if log2 is None or depth is None or "weight" in table.keys:
        return False
    pairs = pd.DataFrame([(row[log2], row[depth]) for row in table.rows if len(row) >= table.width], columns=[0, 1])
    pairs = pairs.apply(pd.to_numeric, errors="coerce").astype(float).dropna()
    return "spread" in table.keys or np.allclose(np.exp2(pairs[0].clip(upper=64)), pairs[1], rtol=0.01, atol=0.001)


def _value_columns(table: Table, taken: set[int], options: ReadingOptions) -> list[int]:
    """Unless a column's name says that it holds the values, each named column of numbers is a sample."""
    if options.value_column:
        return [chosen(table, name, "--value-column") for name in options.value_column]
    if illumina := [at for at, name in enumerate(table.header) if _ILLUMINA_COLUMN.fullmatch(name)]:
        return illumina
    named = table.named("depth") if _is_log2_of_depth(table) else table.find("value")
    left = [at for at in range(table.width) if at not in taken and table.header[at]]
    left = [at for at in left if table.keys[at] not in _ANNOTATIONS]
    found = [at for at in left if table.is_numeric(at)]
    if named is not None:
        if found and _named_scale(table, named) not in ("log2", "log10", "cnvkit"):
            cause = f"the values may be in {listed([table.header[at] for at in (named, *found)])}."
            raise InputError(f"{cause} Name those to read with --value-column.", table.path, table.header_line)
        found = [named]
    if tests := [table.header[at] for at in found if _STATISTIC.fullmatch(table.keys[at])]:
        cause = f"{listed(tests)} is a statistic, not a sample. If a column holds ratios, name it with --value-column."
        raise InputError(cause, table.path, table.header_line)
    if found and (unused := sorted(set(left).difference(found))):
        log.info("%s: columns not read: %s", table.path, listed([table.header[at] for at in unused]))
    return found


def _sample_column(table: Table, options: ReadingOptions) -> int | None:
    """A column headed `sample` holds names, unless it holds the only values."""
    at = column_of(table, "sample", options)
    if at is None or options.sample_column or not table.is_numeric(at):
        return at
    return at if table.find("value") is not None or options.value_column else None


def _is_one_based(table: Table, layout: Layout) -> bool | None:
    keys = set(table.keys)
    is_picard, is_gatk = "normalizedcoverage" in keys, {"contig", "start", "end"} <= keys
    if "end" not in layout.columns or is_picard or is_gatk or "feature" in keys:
        return True
    return False if not keys or {"gene", "log2"} <= keys or {"sample", "class"} <= keys else None


def find_layout(table: Table, options: ReadingOptions) -> Layout:
    """Work out a table's layout from its header, its first rows and the columns that the user named."""
    if holds_segments(table, options):
        cause = "this table holds segments, not probes. Give it to cnseg run, call-gains-losses or recurrent-regions."
        raise InputError(cause, table.path)
    layout = Layout(find_places(table, options))
    layout.one_based = _is_one_based(table, layout)
    if (sample := _sample_column(table, options)) is not None:
        layout.columns["sample"] = Column(sample, "name")
    for name, (kind, names) in _EXTRAS.items():
        is_picard_name = name == "gene" and "normalizedcoverage" in table.keys
        if (at := table.named("name") if is_picard_name else table.named(*names)) is not None:
            layout.columns[name] = Column(at, kind, optional=True)
    if not table.header and not options.value_column:
        _bed_like(table, layout)
    else:
        found = _value_columns(table, {column.at for column in layout.columns.values()}, options)
        if not found or (len(found) > 1 and sample is not None):
            cause = f"{'several columns' if found else 'no column'} of values: {listing(table)}."
            raise InputError(f"{cause} Name the one to read with --value-column.", table.path, table.header_line)
        layout.values = {at: _own_name(table, at) for at in found}
        layout.scale = _named_scale(table, found[0])
    for at, own in layout.values.items():
        if len(layout.values) == 1:
            layout.values[at] = name_in_preamble(table.preamble) or own or track_name(table.preamble)
        else:
            layout.values[at] = own or (table.header[at] if table.header else str(at + 1))
    return layout
