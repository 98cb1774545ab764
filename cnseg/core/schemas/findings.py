"""The table of report."""

from cnseg.core.schemas.base import Schema, columns

#: `copies` is in words, with any range. A sample in which nothing was found has one row, without a place.
FINDINGS = Schema(
    "a table of findings from report",
    columns("name", "sample")
    | columns("text", "genes finding place copies")
    | columns("number", "log2 q_value")
    | columns("text", "chrom")
    | columns("number", "start end")
    | columns("text", "qc about_sample"),
    spreadsheet=True,
)
