"""Hand-made cohorts of calls, so that the tests of recurrence owe nothing to the purity fit."""

from itertools import pairwise

import numpy as np
import pandas as pd

from cnseg import RecurrentOptions, recurrent_regions
from cnseg.core.schemas.segments import SEGMENTS

MB = 1_000_000
HG19 = RecurrentOptions(genome="hg19")
SIZES = {str(number): 100 * MB for number in range(1, 11)}


def cohort(events, count=12, sizes=SIZES, spacing=2000):
    """Flat samples S0, S1... in which each of `events(index)`, as (chrom, start, end, log2), is added."""
    rows = []
    for index in range(count):
        own = events(index)
        for chrom, size in sizes.items():
            here = [event[1:] for event in own if event[0] == chrom]
            edges = sorted({0, size, *(int(edge) for event in here for edge in event[:2])})
            for start, end in pairwise(edges):
                log2 = sum(value for a, b, value in here if int(a) <= start < int(b))
                rows.append((f"S{index}", chrom, start, end, (end - start) / spacing, log2))
    return pd.DataFrame(rows, columns=list(SEGMENTS)).astype({"log2": float})


def nested(index, chrom="3", at=50 * MB, log2=1.0):
    """An event over `at` whose ends differ in each of 12 samples. Its length of 1.3 Mb gives it a weight of 0.92."""
    return chrom, at - (index + 1) * 100_000, at + (12 - index) * 100_000, log2


def called(segments):
    """Call whatever lies 0.1 from zero."""
    call = np.select([segments["log2"] > 0.1, segments["log2"] < -0.1], ["gain", "loss"], "neutral")
    return segments.assign(call=call, copy_number=np.nan, copies=np.nan, subclonal=False)


def search(segments, options=None, facts=None, **inputs):
    """Run on the segments' calls, with a sample table that has the columns `facts`."""
    columns = {"sample": segments["sample"].unique(), "purity": np.nan, "ploidy": np.nan}
    samples = pd.DataFrame(columns | {"purity_status": "not_estimable"} | (facts or {}))
    return recurrent_regions(called(segments), options, sample_table=samples, **inputs)


def places(regions):
    return regions[["type", "chrom", "peak_start", "peak_end"]].to_numpy().tolist()


def holding(regions, chrom, place):
    return regions[(regions["chrom"] == chrom) & (regions["start"] <= place) & (place < regions["end"])]
