"""The genes of recurrent regions."""

import numpy as np
import pandas as pd

from cnseg.core.intervals import overlapping_pairs
from cnseg.genes import assign
from cnseg.genes.index import ADDED, GeneIndex


def annotate_regions(index: GeneIndex, regions: pd.DataFrame) -> pd.DataFrame:
    """Give each region the band of its peak and its genes, those nearest the peak first.

    A region that holds no gene gets the nearest, and `gene_distance`, which is otherwise 0, says how far that is.
    """
    origin = index.origins(regions["chrom"])
    low, high, peak_low, peak_high = (
        origin + regions[name].to_numpy(np.int64) for name in ("start", "end", "peak_start", "peak_end")
    )
    spans = pd.DataFrame({"chrom": origin.astype(str), "start": low - origin, "end": high - origin})
    loci = pd.DataFrame({"chrom": (index.low - index.start).astype(str), "start": index.start, "end": index.end})
    row, gene = overlapping_pairs(spans, loci)
    distance = np.where(np.isin(np.arange(len(regions)), row), 0, np.nan)
    for empty in np.flatnonzero(np.isnan(distance)):
        if len(near := index.same_chromosome(low[empty])):
            nearest = near[[assign.distances(index, near, peak_low[empty], peak_high[empty]).argmin()]]
            row, gene = np.append(row, empty), np.append(gene, nearest)
            distance[empty] = assign.distances(index, nearest, low[empty], high[empty])[0] + 1
    order, middle = assign.by_support(index, gene, peak_low[row], peak_high[row]), (peak_low + peak_high) // 2
    added = {"cytoband": index.cytobands(middle, middle + 1)} | index.name_columns(
        gene[order], row[order], len(regions)
    )
    named = regions.drop(columns=list(ADDED), errors="ignore")
    named = named.assign(**{name: pd.array(values, dtype="str") for name, values in added.items()})
    return named.assign(gene_distance=pd.array(distance, dtype="Int64"))
