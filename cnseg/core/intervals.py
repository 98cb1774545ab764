"""Merging of intervals. This module alone imports pyranges, whose package and API differ by Python version."""

import sys

import pandas as pd

#: Transcripts of one symbol that lie closer than this are one locus. Copies of a duplicated gene lie further apart.
LOCUS_GAP = 10_000
_COLUMNS = {"chrom": "Chromosome", "start": "Start", "end": "End", "gene": "Gene"}


def merge_loci(transcripts: pd.DataFrame, gap: int = LOCUS_GAP) -> pd.DataFrame:
    """Return `chrom start end gene`, one row for each place where a symbol's transcripts are at most `gap` apart."""
    ranges = transcripts[list(_COLUMNS)].rename(columns=_COLUMNS).reset_index(drop=True)
    if sys.version_info >= (3, 12):
        from pyranges1 import PyRanges

        merged = pd.DataFrame(PyRanges(ranges).merge_overlaps(match_by="Gene", slack=gap + 1))
    else:
        from pyranges import PyRanges

        merged = PyRanges(ranges).merge(by="Gene", slack=gap, strand=False).df
    loci = merged[list(_COLUMNS.values())].set_axis(list(_COLUMNS), axis=1).astype({"chrom": "str", "gene": "str"})
    return loci.sort_values(["gene", "chrom", "start"], ignore_index=True)
