"""The genes of recurrent regions."""

import numpy as np
import pandas as pd

from cnseg.core.arrays import Ints, expand
from cnseg.core.genome import STRIDE
from cnseg.genes.index import ADDED, GeneIndex


def _distances(index: GeneIndex, gene: Ints, low: Ints, high: Ints) -> Ints:
    """Return how far genes are from overlapping spans of the line: 0 if they do, and 1 if they touch."""
    return np.maximum(np.maximum(index.low[gene] - high, low - index.high[gene]) + 1, 0)


def annotate_regions(index: GeneIndex, regions: pd.DataFrame) -> pd.DataFrame:
    """Give each region the band of its peak and its genes, those nearest the peak first.

    `peak_genes` are those in the peak, or else the nearest. A region that holds no gene gets the nearest too, and
    `gene_distance`, which is otherwise 0, says how far that is.
    """
    origin = index.origins(regions["chrom"])
    low, high, peak_low, peak_high = (
        origin + regions[name].to_numpy(np.int64) for name in ("start", "end", "peak_start", "peak_end")
    )
    middle = (peak_low + peak_high) // 2
    row, gene = expand(np.searchsorted(index.low, origin), np.searchsorted(index.low, origin + STRIDE))
    outside, off_peak = (_distances(index, gene, a[row], b[row]) for a, b in ((low, high), (peak_low, peak_high)))
    order = np.lexsort((_distances(index, gene, middle[row], middle[row]), off_peak, outside > 0, row))
    row, gene, outside, off_peak = row[order], gene[order], outside[order], off_peak[order]
    nearest, distance = np.diff(row, prepend=-1) != 0, np.full(len(regions), np.nan)
    distance[row[nearest]] = outside[nearest]
    listed, in_peak = nearest | (outside == 0), nearest | (off_peak == 0)
    added = {
        "cytoband": index.cytobands(middle, middle + 1),
        **index.name_columns(gene[listed], gene[listed] + 1, row[listed], len(regions)),
        "gene_distance": distance,
        "peak_genes": index.name_columns(gene[in_peak], gene[in_peak] + 1, row[in_peak], len(regions))["genes"],
    }
    columns = {name: pd.array(values, dtype="Int64" if values is distance else "str") for name, values in added.items()}
    return regions.drop(columns=[*ADDED, "peak_genes"], errors="ignore").assign(**columns)
