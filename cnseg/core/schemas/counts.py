"""Read counts."""

from cnseg.core.schemas.base import SAMPLE_SPAN, Schema, columns

#: `mappability` is the share of a bin's reads that reach the least mapping quality; `gc` needs a FASTA file.
#: `duplicates` would have counted too, had they not been marked.
COUNTS = Schema(
    "a table of counts from count-reads",
    SAMPLE_SPAN | columns("number", "count") | columns("name", "class") | columns("number", "gc mappability"),
    columns("number", "duplicates"),
)
