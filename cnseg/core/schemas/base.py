"""How a table is declared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

#: A `name` is never missing, and NA is a name like any other. A `position` is a whole number of bases.
Kind = Literal["name", "text", "position", "number", "flag"]


def columns(kind: Kind, names: str) -> dict[str, Kind]:
    """Declare several columns of one kind."""
    return dict.fromkeys(names.split(), kind)


SPAN = columns("name", "chrom") | columns("position", "start end")
SAMPLE_SPAN = columns("name", "sample") | SPAN


@dataclass(frozen=True)
class Schema:
    """`what` names the table in a message. Every stored file has the `required` columns; `optional` ones follow them.

    `words` lists all that a column of text may hold. Iterating gives every column's name.
    """

    what: str
    required: Mapping[str, Kind]
    optional: Mapping[str, Kind] = field(default_factory=dict)
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter((*self.required, *self.optional))
