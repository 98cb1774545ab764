"""One sample's loci with their tracks: what the segmenters, the bootstrap and the purity fit work on."""

from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from cnseg.core.loci import Loci
from cnseg.segment.depth import DepthTrack
from cnseg.segment.noise import Measured, measure_depth


@dataclass(frozen=True)
class Profile(Loci):
    """The tracks are measured on first use, from the sample's data alone, so every stage measures the same ones."""

    allele_table: pd.DataFrame | None = None
    _measured: list[Measured] = field(default_factory=list, init=False, repr=False, compare=False)

    @classmethod
    def from_table(cls, probes: pd.DataFrame, threads: int = 1, alleles: pd.DataFrame | None = None) -> Self:
        """Take one sample's rows of a probe table, and its allele table if it has one."""
        return replace(super().from_table(probes, threads), allele_table=alleles)

    @property
    def measured(self) -> Measured:
        if not self._measured:  # not a cached_property, whose lock in Python 3.11 would make all samples take turns
            self._measured.append(measure_depth(self))
        return self._measured[0]

    @property
    def depth(self) -> DepthTrack:
        return self.measured.search.depth

    noise = depth
