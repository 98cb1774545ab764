"""The names that programs give their columns, and which column of a table of probes or segments holds what."""

import re

import numpy as np
import pandas as pd

from cnseg.errors import InputError
from cnseg.io.dialect import is_number
from cnseg.io.limits import MAX_SAMPLES
from cnseg.io.sources import Item
from cnseg.io.table import Table, listed
from cnseg.specs.reading import ReadingOptions

#: Case and punctuation do not count. Where a table has two names of one role, the earlier is taken.
PLACES = {
    "chrom": ("chromosome", "chrom", "chr", "contig", "seqnames", "seqname", "chromosome name", "chr name"),
    "start": ("start", "loc.start", "chromStart", "start.bp", "start position", "start pos", "seg.start", "begin"),
    "end": ("end", "loc.end", "chromEnd", "end.bp", "end position", "end pos", "seg.end", "stop"),
}
SEGMENT_MEANS = ("seg.mean", "segment mean", "seg.CN", "mean log2 copy ratio", "log2 copy ratio posterior 50")
#: Columns that hold one sample's values, in order of preference, with the scale that the name implies.
VALUES: dict[str, str | None] = {
    **dict.fromkeys(("log2", "log2 copy ratio", "log2 ratio", "log R ratio", "LRR", "logR"), "log2"),
    **dict.fromkeys(("count", "counts", "reads", "read count"), "counts"),
    **dict.fromkeys(("depth", "mean coverage", "average coverage", "mean depth"), "depth"),
    **dict.fromkeys(("log ratio", "ratio", "coverage", "value"), None),
}
ROLES = PLACES | {
    "value": tuple(VALUES),
    "position": ("position", "pos", "physical position", "chromosomal position", "maploc", "mapinfo", "location", "bp"),
    "locus": ("target", "systematic name", "locus", "region", "interval", "feature"),
    "sample": ("sample", "sample id", "sample name", "tumor sample barcode", "GDC aliquot"),
    "id": ("ID",),
    "probes": (
        *("num.mark", "probes", "num probes", "num markers", "num SNPs", "nbrOfLoci", "num points copy ratio"),
        *("datapoints", "markers", "n probes", "n markers", "marker count", "probe count"),
    ),
    "mean": (*SEGMENT_MEANS, "log2 ratio mean", "log2", "log2 ratio", "log2 copy ratio", "logR", "mean", "value"),
}
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")
#: What no count or position has: a sign, or decimals. Three digits may be thousands, and .5 is a midpoint.
_FRACTION = re.compile(r"^-|^0[.,]0*[1-9]|[.,](?!5?0*$|\d{3}\b|\d*[eE]\+?\d)")
LOCUS = r"^(?P<chrom>.+):(?P<start>[\d,]+)(?:-(?P<end>[\d,]+))?$"
#: Mean lengths that tell segments from bins in a table that has no probe count, with and without a sample column.
_LEAST_SEGMENT, _LEAST_SEGMENT_UNNAMED = 500_000, 5_000_000


def open_table(source: Item, options: ReadingOptions) -> Table:
    """Open a table of probes or segments. The columns that the user named help to find its header."""
    given = [options.chrom_column, options.start_column, options.end_column, options.sample_column]
    names = [name for name in (*given, *options.value_column) if name and not name.isdecimal()]
    table = Table(source, ROLES | {f"--{name}": (name,) for name in names})
    if table.width > 2 * MAX_SAMPLES:
        raise InputError(
            f"{table.width:,} columns; the limit is {MAX_SAMPLES:,} samples. Is it transposed?", table.path
        )
    return table


def chosen(table: Table, name: str, flag: str) -> int:
    """Return the index of a column that the user gave by name or number. A name wins, for a sample may be `2`."""
    if name in table.header:
        return table.header.index(name)
    if name.isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    if (at := table.named(name)) is None:
        raise InputError(f"{flag} is {name!r}, but {listing(table)}.", table.path, table.header_line)
    return at


def listing(table: Table) -> str:
    """Say, for a message, which columns a table has."""
    if not table.header:
        return f"the table has {table.width} column{'s' * (table.width != 1)} and no known header"
    return f"the columns are {listed(table.header[: table.width])}"


def column_of(table: Table, role: str, options: ReadingOptions) -> int | None:
    """Return the column of `chrom`, `start`, `end` or `sample`: the user's choice, else the header's."""
    name = getattr(options, f"{role}_column")
    return chosen(table, name, f"--{role}-column") if name else table.find(role)


def holds_loci(table: Table, at: int) -> bool:
    """Tell whether a column holds places such as chr1:100-200."""
    return any(re.match(LOCUS, cell) for cell in table.cells(at))


def holds_fractions(table: Table, at: int) -> bool:
    """Tell whether a column holds measurements rather than counts or positions."""
    cells = table.cells(at)
    return 2 * sum(bool(_FRACTION.search(cell)) for cell in cells) > len(cells)


def has_seg_order(table: Table) -> bool:
    """Tell whether the first columns look like sample, chromosome, start and end."""
    if (
        table.width < 5
        or not table.rows
        or not (table.is_numeric(2) and table.is_numeric(3))
        or holds_fractions(table, 3)
    ):
        return False
    return all(not is_number(cell) or len(re.sub(r"[.,]0+$", "", cell)) <= 2 for cell in table.cells(1))


def _has_long_uneven_rows(table: Table, start: int, end: int, least: int) -> bool:
    edges = [[row[start], row[end]] for row in table.rows if len(row) > max(start, end)]
    numbers = pd.to_numeric(pd.Series(np.ravel(edges), dtype="str").str.replace(",", ""), errors="coerce").to_numpy(
        float
    )
    lengths = pd.Series(numbers[1::2]).sub(numbers[::2]).dropna()
    even = len(lengths) > 2 and 2 * lengths.value_counts().max() > len(lengths)
    return bool(lengths.mean() >= least) and not even


def holds_segments(table: Table, options: ReadingOptions) -> bool:
    """Tell a table of segments from one of probes or bins."""
    if table.find("probes") is not None or table.named(*SEGMENT_MEANS, "loc.start") is not None:
        return True
    start, end = column_of(table, "start", options), column_of(table, "end", options)
    if start is None or end is None:
        return table.find("position") is None and not options.start_column and table.width <= 6 and has_seg_order(table)
    if table.named("weight", "class", "count") is not None:
        return False
    if column_of(table, "sample", options) is not None or table.find("id") is not None:
        return _has_long_uneven_rows(table, start, end, _LEAST_SEGMENT)
    return table.find("mean") is not None and _has_long_uneven_rows(table, start, end, _LEAST_SEGMENT_UNNAMED)


def check_places(table: Table, frame: pd.DataFrame) -> None:
    """Refuse a row that ends before it starts, and a spreadsheet's row of totals."""
    if totals := [name for name in frame["chrom"].cat.categories.tolist() if name.casefold() in _TOTALS]:
        table.refuse(frame, frame["chrom"].isin(totals), f"{totals[0]!r} is no chromosome. Remove the row of totals.")
    if "end" not in frame:
        return
    advice = "Check whether the two columns are swapped."
    backwards = frame["end"].to_numpy() < frame["start"].to_numpy()
    table.refuse(frame, backwards, lambda row: f"end ({row['end']:.0f}) is before start ({row['start']:.0f}). {advice}")
