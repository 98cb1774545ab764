"""A cohort's chromosomes and arms, laid end to end so that one integer names a place."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cnseg.core.arrays import Bools, Ints
from cnseg.core.genome import STRIDE, Genome, chromosome_key, chromosome_order, human_key

#: Cytoband stains of centromeres and heterochromatin, where no platform has probes.
UNMEASURED_STAINS = ("acen", "gvar", "stalk")
#: Chromosomes that one sex has in another dose, in mammals and birds; and those that one sex lacks.
SEX_LINKED, SEX_LIMITED = ("X", "Y", "Z", "W"), ("Y", "W")


def chromosome_keys(names: Iterable[str], genome: Genome | None) -> dict[str, str]:
    """Return the key of each chromosome to analyse: not the mitochondrion, nor a contig that the build lacks.

    With no build, 23 and 24 are taken for X and Y if the numbers end there and no sex chromosome is named, since to
    test them as autosomes would report the cohort's sexes as events.
    """
    plain = {name: chromosome_key(name) for name in names}
    highest = max((int(key) for key in plain.values() if key.isdecimal()), default=0)
    numbered = genome is not None or (highest <= 24 and not set(SEX_LINKED) & set(plain.values()))
    keys = {name: human_key(name) for name in plain} if numbered else plain
    return {name: key for name, key in keys.items() if (key in genome.sizes if genome else key != "M")}


@dataclass(frozen=True)
class Axis:
    """`names` are the input's spellings; `low` and `high` bound what was measured of each chromosome.

    `arms` has `arm chrom start end` for the measurable part of each arm, and `opens`, the place from which a segment
    belongs to it. Both of its coordinates and `chrom`, an index, are on the axis.
    """

    keys: list[str]
    names: list[str]
    low: Ints
    high: Ints
    arms: pd.DataFrame

    @property
    def length(self) -> int:
        return int((self.high - self.low).sum())

    @property
    def mean_length(self) -> float:
        """The length of the chromosome that a typical base is on, which small contigs do not sway."""
        return float(np.square(self.high - self.low, dtype=np.float64).sum() / max(self.length, 1))

    def has_key(self, keys: Iterable[str]) -> Bools:
        return np.isin(self.keys, list(keys))

    def arm_at(self, position: Ints) -> Ints:
        return np.searchsorted(self.arms["opens"].to_numpy(), position, side="right") - 1

    def located(self, start: Ints, end: Ints) -> dict[str, object]:
        """Return the `chrom start end` columns of stretches of the axis."""
        chrom = start // STRIDE
        names = pd.array(np.array(self.names, dtype=object)[chrom], dtype="str")
        return {"chrom": names, "start": start - chrom * STRIDE, "end": end - chrom * STRIDE}


def spellings(keys: dict[str, str]) -> dict[str, str]:
    """Return a name for each key, in chromosome order. Of several spellings the same one wins in any input order."""
    names = {key: name for name, key in sorted(keys.items(), reverse=True)}
    return {key: names[key] for key in chromosome_order(names)}


def _build_arms(genome: Genome) -> dict[str, list[tuple[str, int, int, int]]]:
    """Return (arm, opens, start, end) by chromosome. An acrocentric chromosome is all long arm."""
    bands = genome.cytobands[~genome.cytobands["stain"].isin(UNMEASURED_STAINS)]
    chrom, start, end = (bands[column].to_numpy() for column in ("chrom", "start", "end"))
    arms: dict[str, list[tuple[str, int, int, int]]] = {}
    for arm in genome.arms[~genome.arms["acrocentric"]].to_dict("records"):
        inside = (chrom == arm["chrom"]) & (start >= arm["start"]) & (end <= arm["end"])
        known = arms.setdefault(arm["chrom"], [])
        known.append((arm["arm"], arm["start"] if known else 0, start[inside].min(), end[inside].max()))
    return arms


def make_axis(names: dict[str, str], low: Ints, high: Ints, genome: Genome | None) -> Axis:
    """Lay out the chromosomes `names` (by key); without a build each is one arm."""
    known = _build_arms(genome) if genome else {}
    rows = [
        (arm, index, *(index * STRIDE + place for place in places))
        for index, (key, name) in enumerate(names.items())
        for arm, *places in known.get(key, [(name, 0, low[index], high[index])])
    ]
    arms = pd.DataFrame(rows, columns=["arm", "chrom", "opens", "start", "end"])
    origins = np.arange(len(names)) * STRIDE
    return Axis(list(names), list(names.values()), origins + low, origins + high, arms)
