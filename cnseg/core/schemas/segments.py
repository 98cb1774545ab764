"""Segments and their breakpoints."""

from cnseg.core.schemas.base import SAMPLE_SPAN, Schema, columns

#: Ordered like the probes and never overlapping. `probes` is NaN where the input gave no count.
SEGMENTS = Schema("a table of segments", SAMPLE_SPAN | columns("number", "probes log2"))
#: `position` is the start of the right-hand segment, and `low` and `high` are its least and greatest likely values.
BREAKPOINTS = Schema(
    "a breakpoint table from bootstrap-fdr",
    columns("name", "sample chrom")
    | columns("position", "position low high")
    | columns("number", "jump p_value q_value")
    | columns("flag", "kept"),
    one_based=("position", "low", "high"),
)
