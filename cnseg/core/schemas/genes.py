"""The tables of annotate-genes."""

from cnseg.core.schemas.base import SPAN, Schema, columns
from cnseg.core.schemas.calls import CALL_NAMES

#: `extent` is `whole` or `part`, and a part runs from `changed_start` to `changed_end`. A filtered call leaves its gene
#: with none.
_OF_THE_CALL = (
    columns("text", "filter")
    | columns("number", "q_value copy_number_low copy_number_high major minor")
    | columns("flag", "loh")
    | columns("text", "extent")
    | columns("number", "changed_start changed_end")
)
GENES = Schema(
    "a gene table from annotate-genes",
    columns("name", "sample gene")
    | SPAN
    | columns("number", "log2 copy_number")
    | columns("text", "call")
    | columns("flag", "split no_probes"),
    _OF_THE_CALL,
    words={"call": CALL_NAMES},
)
#: An entry that matches no gene has no place. `detectable_gain` and `detectable_loss` are in copies of the tumour.
GENE_PANEL = Schema(
    "a gene-panel table from annotate-genes",
    columns("name", "sample")
    | columns("text", "gene listed_as chrom")
    | columns("number", "start end log2 copy_number")
    | columns("text", "call")
    | columns("flag", "split")
    | columns("number", "probes detectable_log2 detectable_gain detectable_loss")
    | columns("text", "finding"),
    _OF_THE_CALL | columns("text", "qc"),
    words={"call": CALL_NAMES},
    spreadsheet=True,
)
