"""The tables of call-gains-losses."""

from cnseg.core.schemas.base import SAMPLE_SPAN, SPAN, Schema, columns
from cnseg.specs.shared import SEXES

CALL_NAMES = ("deep_loss", "loss", "neutral", "gain", "amplification")
#: Blues and oranges, which stay apart under the common kinds of colour blindness.
CALL_COLOURS = dict(zip(CALL_NAMES, ("#08306b", "#4a9bd4", "#999999", "#e69f00", "#a63603"), strict=True))
#: `copies` is the unrounded copy number, which is the one to read where `subclonal` is true.
CALLS = Schema(
    "a BED of calls from call-gains-losses",
    SAMPLE_SPAN
    | columns("text", "call")
    | columns("number", "copy_number log2 probes copies")
    | columns("flag", "subclonal"),
    columns("number", "change"),
    {"call": CALL_NAMES},
    bed=("sample", "call"),
)
SAMPLES = Schema(
    "a sample table from cnseg",
    columns("name", "sample") | columns("number", "purity ploidy") | columns("text", "purity_status"),
    columns("text", "purity_alternatives")
    | columns("number", "baseline compression noise")
    | columns("text", "sex qc qc_reason role")
    | columns("number", "baseline_copies waviness missing_share altered_share neutral_log2")
    | columns("text", "reference_sex given"),
    {
        "purity_status": ("estimated", "ambiguous", "not_estimable", "given"),
        "sex": SEXES,
        "qc": ("pass", "warn", "fail"),
        "role": ("tumour", "normal"),
    },
)
#: `cost` is the description length in nats above the sample's best fit.
LANDSCAPE = Schema(
    "a purity landscape from call-gains-losses",
    columns("name", "sample") | columns("number", "purity ploidy cost"),
    columns("number", "baseline_copies"),
)
ARMS = Schema(
    "a table of arm calls from call-gains-losses",
    columns("name", "sample arm")
    | SPAN
    | columns("text", "call")
    | columns("number", "copy_number log2 gained_share lost_share"),
    words={"call": CALL_NAMES},
)
