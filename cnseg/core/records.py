"""The decorator of the package's own bundles of arrays."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Instance = TypeVar("Instance")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def record(cls: type[Instance]) -> type[Instance]:
    """Make a dataclass that only mypy keeps frozen, and that equals only itself.

    Python compiles each method of a dataclass at every start, and five of a frozen one's six would go unused.
    """
    return dataclass(repr=False, eq=False)(cls)
