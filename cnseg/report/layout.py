"""The genome as one axis, with the chromosomes end to end."""

import numpy as np
import pandas as pd

from cnseg.core.arrays import Floats
from cnseg.core.genome import Genome, chromosome_order


class Layout:
    """The chromosomes that have calls. Chromosome `i` runs from `edges[i]` to `edges[i + 1]`."""

    def __init__(self, calls: pd.DataFrame, build: str | None) -> None:
        self._genome = Genome.of(build)
        sizes: dict[str, int] = {}
        for name, end in calls.groupby("chrom", observed=True)["end"].max().items():
            key = self._genome.key(str(name))
            sizes[key] = max(end, sizes.get(key, 0), Genome.of(build).sizes.get(key, 0) if build else 0)
        self.keys = chromosome_order(sizes)
        self.edges = np.cumsum([0, *(sizes[key] for key in self.keys)])
        self._origins = dict(zip(self.keys, self.edges.tolist(), strict=False))
        self.bands = self.placed(Genome.of(build).cytobands) if build else None

    def origin(self, name: str) -> float:
        """Return where a chromosome begins; NaN for one that is not on the axis."""
        return self._origins.get(self._genome.key(name), np.nan)

    def origins(self, chrom: pd.Series) -> Floats:
        """Return `origin` for each row."""
        codes, names = pd.factorize(chrom)
        return np.array([self.origin(name) for name in names.tolist()])[codes]

    def placed(self, table: pd.DataFrame, start: str = "start", end: str = "end") -> pd.DataFrame:
        """Return the rows that are on the axis, with their ends there as `x0` and `x1`."""
        origin = self.origins(table["chrom"])
        table = table.assign(x0=origin + table[start].to_numpy(float), x1=origin + table[end].to_numpy(float))
        table = table[table["x0"] < self.edges[np.minimum(self.chromosome(origin) + 1, len(self.keys))]]
        return table.astype({"x0": np.int64, "x1": np.int64})

    def chromosome(self, x: Floats | float) -> np.ndarray:
        """Return the number of the chromosome at each place."""
        return np.searchsorted(self.edges, np.asarray(x), side="right") - 1
