"""Genes and cytobands on one number line, so that a sample's segments find theirs by binary search."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from cnseg.core.arrays import Columns, Ints, expand
from cnseg.core.columns import factorize
from cnseg.core.genome import STRIDE, Genome, chromosome_order, gene_aliases
from cnseg.core.grid import by_place
from cnseg.genes.symbols import Entry, match_symbols

#: The columns that annotation adds, in place of any from before.
ADDED = ("cytoband", "genes", "gene_distance", "listed_genes")


class GeneIndex:
    """The genes to name, built once for all samples.

    `genes` (`chrom start end gene`, and `coding` if known) replaces the build's own. Those in `gene_list` are kept
    whatever their type. `low` and `high` are each gene's ends on the line, in order of `low`, and `reach`
    is the furthest end so far.
    """

    def __init__(
        self,
        build: str | None = None,
        genes: pd.DataFrame | None = None,
        gene_list: Sequence[str] = (),
        noncoding: bool = False,
    ) -> None:
        self.genome = Genome.of(build)
        genes = Genome.of(build).genes if build and genes is None else genes
        self.has_genes, self.has_list = genes is not None, genes is not None and bool(gene_list)
        if genes is None:
            genes = pd.DataFrame({"chrom": [], "start": [], "end": [], "gene": []})
        aliases = gene_aliases() if build and self.has_list else {}
        self.entries: list[Entry] = list(match_symbols(gene_list, genes["gene"], aliases)) if self.has_list else []
        wanted = [entry.gene for entry in self.entries if entry.gene]
        if "coding" in genes and not noncoding:
            genes = genes[genes["coding"] | genes["gene"].isin(wanted)]
        names = [*genes["chrom"].unique(), *(Genome.of(build).sizes if build else ())]
        self.keys = chromosome_order(self.genome.key(name) for name in names)
        self._numbers = {key: number for number, key in enumerate(self.keys)}
        origin = self.origins(genes["chrom"])
        start, end = genes["start"].to_numpy(np.int64), genes["end"].to_numpy(np.int64)
        order = np.arange(len(genes))[by_place(origin + start, [end, genes["gene"].to_numpy(object)])]
        self.start, self.end = start[order], end[order]
        self.low, self.high = origin[order] + self.start, origin[order] + self.end
        self.reach = np.maximum.accumulate(self.high)
        self.names = genes["gene"].to_numpy(object)[order]
        self.size = len(self.names)
        names, chosen = self.names.tolist(), set(wanted)
        self.listed = np.fromiter(map(chosen.__contains__, names), bool)
        self._text, self._text_ends = ",".join(names), np.cumsum([0, *map(len, names)]) + np.arange(self.size + 1)
        self._repeats = len(set(names)) < self.size
        self.pseudoautosomal = np.zeros(self.size, dtype=bool)
        if build:
            par, bands = Genome.of(build).par, Genome.of(build).cytobands
            for origin, first, last in zip(self.origins(par["chrom"]), par["start"], par["end"], strict=True):
                self.pseudoautosomal |= (self.low >= origin + first) & (self.high <= origin + last)
            self._band_ends = self.origins(bands["chrom"]) + bands["end"].to_numpy()
            self._bands, self._last_bands = (
                (before + bands["band"]).to_numpy(object) for before in (bands["chrom"], "-")
            )

    def origins_of(self, names: Iterable[str]) -> Ints:
        """Return where each chromosome begins on the line. Those without genes or bands get negative places."""
        numbers = (self._numbers.get(self.genome.key(name), -1 - at) for at, name in enumerate(names))
        return np.fromiter(numbers, np.int64) * STRIDE

    def origins(self, chrom: pd.Series | np.ndarray) -> Ints:
        """Return `origins_of` for a column."""
        codes, names = factorize(chrom)
        return self.origins_of(names)[codes]

    def spelling(self, spelled: tuple[str, ...]) -> tuple[str, ...]:
        """Return the chromosomes of the line as a sample with these names spells them."""
        own = {self.genome.key(name): name for name in spelled}
        prefix = "chr" if spelled and spelled[0].startswith("chr") else ""
        return tuple(own.get(key, prefix + key) for key in self.keys)

    def loci(self, spelled: tuple[str, ...]) -> Columns:
        """Return `gene chrom start end` for such a sample."""
        chrom = np.array(self.spelling(spelled), dtype=object)[self.low // STRIDE]
        return {"gene": self.names, "chrom": chrom, "start": self.start, "end": self.end}

    def _joined_names(self, first: Ints, last: Ints, row: Ints, rows: int) -> np.ndarray:
        """Each run of genes is one slice of the text of all names."""
        parts: list[list[str]] = [[] for _ in range(rows)]
        for start, end, at in zip(
            *np.array([self._text_ends[first], self._text_ends[last], row]).tolist(), strict=True
        ):
            parts[at].append(self._text[start : end - 1])
        texts = list(map(",".join, parts))
        return np.array(
            [",".join(dict.fromkeys(text.split(","))) for text in texts] if self._repeats else texts, object
        )

    def name_columns(self, first: Ints, last: Ints, row: Ints, rows: int) -> Columns:
        """Return `genes`, and `listed_genes` if there is a list: the runs `first:last` of each row, in their order."""
        columns = {"genes": self._joined_names(first, last, row, rows)}
        if self.has_list:
            listed = np.flatnonzero(self.listed)
            run, at = expand(listed.searchsorted(first), listed.searchsorted(last))
            columns["listed_genes"] = self._joined_names(listed[at], listed[at] + 1, row[run], rows)
        return columns

    def cytobands(self, low: Ints, high: Ints) -> np.ndarray:
        """Name the bands of each span of the line, as `7p11.2` or `7p12.1-p11.2`; None where there are none."""
        if not self.genome.build:
            return np.full(len(low), None)
        first = self._band_ends[:-1].searchsorted(low, side="right")
        last = np.maximum(self._band_ends[:-1].searchsorted(high), first)
        names = self._bands[first] + np.where(first == last, "", self._last_bands[last])
        names[self._band_ends[first] // STRIDE != low // STRIDE] = None
        return names
