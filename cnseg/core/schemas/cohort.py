"""The tables of recurrent-regions."""

from cnseg.core.schemas.base import SPAN, Schema, columns

_TYPES = {"type": ("gain", "loss")}
#: `start` and `end` are the confidence bounds of the peak. `samples` lists the carriers.
REGIONS = Schema(
    "a BED of regions from recurrent-regions",
    SPAN
    | columns("text", "type")
    | columns("number", "q_value frequency")
    | columns("position", "peak_start peak_end")
    | columns("number", "score")
    | columns("name", "samples"),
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
    words=_TYPES,
)
