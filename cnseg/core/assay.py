"""What normalization learned of one sample, for the stages after it."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cnseg.core.arrays import Floats


class Variant(NamedTuple):
    """A short change, inherited or made by the assay, that the sample shares with `carriers` of its normals.

    `matched` says that its own matched normal is one of them.
    """

    chrom: str
    start: int
    end: int
    log2: float
    carriers: int
    matched: bool = False


@dataclass(frozen=True)
class Assay:
    """The default is that of ratios which another program made: nothing is known."""

    #: A log2 of 0 is two copies on X and Y too, as in all ratios made from counts or depths.
    two_copy_reference: bool = False
    #: `XX` or `XY`, if the sample has a matched normal.
    normal_sex: str | None = None
    normals: int = 0
    #: The SD of a bin of weight 1, if there is a null.
    noise: float | None = None
    #: The null for whole calls, from held-out normals, at 1, 2, 4, 8... bins: the scale of a weighted mean over that
    #: of independent bins, and the degrees of freedom of its t law. Empty without a panel of normals.
    inflation: tuple[float, ...] = ()
    freedom: tuple[float, ...] = ()
    variants: tuple[Variant, ...] = ()
    warnings: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()

    def null(self, bins: ArrayLike, weight: ArrayLike) -> tuple[Floats, Floats]:
        """Return the scale and the degrees of freedom of a mean log2 of so many bins with this total weight."""
        inflation, freedom = (at_length(curve, bins) for curve in (self.inflation, self.freedom))
        return inflation * (self.noise or np.nan) / np.sqrt(weight), freedom

    def to_json(self, sample: str) -> str:
        """Return one line of ASCII, without the fields that have their default."""
        stated = {name: value for name, value in vars(self).items() if value != getattr(Assay, name)}
        return json.dumps({"sample": sample, **stated}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> tuple[str, "Assay"]:
        """Return the sample's name and its assay. Damaged text is a ValueError."""
        try:
            stated = json.loads(text)
            sample, variants = stated.pop("sample"), tuple(Variant(*row) for row in stated.pop("variants", ()))
            values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stated.items()}
            return sample, cls(variants=variants, **values)
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError(str(error)) from None

    def __deepcopy__(self, memo: object) -> "Assay":
        return self  # pandas copies a table's attrs in nearly every operation


def at_length(curve: tuple[float, ...], bins: ArrayLike) -> Floats:
    """Interpolate values that are given at 1, 2, 4... bins."""
    return np.asarray(np.interp(np.log2(np.maximum(bins, 1)), np.arange(len(curve)), curve))


def assay_of(probes: pd.DataFrame) -> Assay:
    """Return the assay of one sample's probe table. `attrs["assay"]` holds them by sample."""
    assays: dict[str, Assay] = probes.attrs.get("assay", {})
    return assays.get(str(probes["sample"].iloc[0]), Assay()) if assays and len(probes) else Assay()


def with_assay(probes: pd.DataFrame, assay: Assay) -> pd.DataFrame:
    """Attach an assay to one sample's probe table, in place, and return the table."""
    probes.attrs["assay"] = {str(probes["sample"].iloc[0]): assay}
    return probes
