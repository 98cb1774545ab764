"""Joins of intervals. This module alone imports pyranges, whose package and API differ by Python version."""

import sys
import warnings

import numpy as np
import pandas as pd

from cnseg.core.arrays import Ints

#: Transcripts of one symbol that lie closer than this are one locus. Copies of a duplicated gene lie further apart.
LOCUS_GAP = 10_000


def merge_loci(transcripts: pd.DataFrame, gap: int = LOCUS_GAP) -> pd.DataFrame:
    """Return `chrom start end gene`, one row for each place where a symbol's transcripts overlap or nearly do."""
    rows = transcripts[["chrom", "start", "end", "gene"]].sort_values(["gene", "chrom", "start"], ignore_index=True)
    reach = rows.groupby(["gene", "chrom"])["end"].cummax().groupby([rows["gene"], rows["chrom"]]).shift()
    locus = (~(rows["start"] <= reach + gap)).cumsum()
    merged = rows.groupby(locus).agg({"chrom": "first", "start": "min", "end": "max", "gene": "first"})
    return merged.reset_index(drop=True)


def overlapping_pairs(left: pd.DataFrame, right: pd.DataFrame) -> tuple[Ints, Ints]:
    """Return the row numbers of every overlapping pair from two `chrom start end` tables, in ascending order."""
    if left.empty or right.empty:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    frames = [
        pd.DataFrame(
            {
                "Chromosome": table["chrom"].astype("str").to_numpy(object),
                "Start": table["start"].to_numpy(np.int64),
                "End": table["end"].to_numpy(np.int64),
                side: np.arange(len(table)),
            }
        )
        for side, table in (("left", left), ("right", right))
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The 'lsuffix' and 'rsuffix'")  # both packages, under pandas 3.1
        if sys.version_info >= (3, 12):
            from pyranges1 import PyRanges

            joined = PyRanges(frames[0]).join_overlaps(PyRanges(frames[1]))
        else:
            from pyranges import PyRanges

            joined = PyRanges(frames[0]).join(PyRanges(frames[1])).df
    pairs = joined.reindex(columns=["left", "right"]).to_numpy(np.int64)
    first, second = pairs[np.lexsort(pairs.T[::-1])].T
    return first, second
