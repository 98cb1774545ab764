"""The tables of recurrent-regions."""

from cnseg.core.schemas.base import SPAN, Schema, columns

_TYPES = {"type": ("gain", "loss")}
_WITH_LOH = {"type": ("gain", "loss", "loh")}
#: `start` and `end` are the confidence bounds of the peak. `samples` lists the carriers.
#: `peak_genes` are those that may head a region: the ones in its peak, or else the nearest.
REGIONS = Schema(
    "a BED of regions from recurrent-regions",
    SPAN
    | columns("text", "type")
    | columns("number", "q_value frequency")
    | columns("position", "peak_start peak_end")
    | columns("number", "score")
    | columns("name", "samples"),
    columns("name", "peak_genes"),
    words=_TYPES,
    bed=("type",),
)
SCORES = Schema(
    "a score track from recurrent-regions",
    columns("text", "type") | SPAN | columns("number", "score q_value amplitude frequency"),
    words=_TYPES,
)
ARM_TEST = Schema(
    "a table of recurrent arms from recurrent-regions",
    columns("name", "arm")
    | SPAN
    | columns("text", "type")
    | columns("number", "carriers frequency expected_frequency p_value q_value"),
    columns("number", "tested"),
    words=_WITH_LOH,
)
GENE_TEST = Schema(
    "a table of recurrent genes from recurrent-regions",
    columns("name", "gene")
    | SPAN
    | columns("text", "type")
    | columns("number", "carriers frequency score p_value q_value"),
    words=_WITH_LOH,
    spreadsheet=True,
)
#: `carriers` and `frequency` are the group's, and the others are those of all other tumours that have a group.
GROUP_TEST = Schema(
    "a table of differences between groups from recurrent-regions",
    columns("text", "kind")
    | columns("name", "name")
    | SPAN
    | columns("text", "type")
    | columns("name", "group")
    | columns("number", "carriers frequency other_carriers other_frequency odds_ratio p_value q_value"),
    words=_WITH_LOH | {"kind": ("region", "arm", "gene")},
    spreadsheet=True,
)
