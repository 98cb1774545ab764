"""The tables of tumour-fraction."""

from cnseg.core.schemas.base import SPAN, Schema, columns

#: An event that is `new` in `sample`, or `gone` from it, since the patient's `earlier` one.
CHANGES = Schema(
    "a table of changes from tumour-fraction",
    columns("name", "patient sample earlier") | SPAN | columns("text", "call status"),
    words={"call": ("gain", "loss"), "status": ("new", "gone")},
)
