"""bootstrap-fdr: p-values, q-values and position intervals for the breakpoints of any segmenter."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cnseg.core.arrays import Bools, Floats, Ints, rounded, significant
from cnseg.core.genome import chromosome_key, human_key
from cnseg.core.schemas.base import SAMPLE_SPAN
from cnseg.core.schemas.segments import BREAKPOINTS
from cnseg.core.stats import benjamini_hochberg, generator
from cnseg.errors import InputError
from cnseg.io.seg import read_segments
from cnseg.io.sources import Item, Source
from cnseg.segment.bootstrap import breakpoint_p_values
from cnseg.segment.profile import Profile
from cnseg.segment.profiles import (
    chromosome_names,
    joined,
    map_with_segments,
    observed_means,
    read_inputs,
    segment_table,
)
from cnseg.segment.published import published_p_values
from cnseg.specs.segment import BootstrapOptions

MIN_P = 1e-30  # smaller values would claim more than an extrapolated tail can know


@dataclass(frozen=True)
class Supported:
    """The segments that are left, and a row for every candidate breakpoint."""

    segments: pd.DataFrame
    breakpoints: pd.DataFrame


def _candidate_edges(profile: Profile, segments: pd.DataFrame) -> Ints:
    """Return the segments' starts and ends as probe indices. Probes that no segment covers form segments too."""
    # The two files name the same chromosomes, so 23 in one and X in the other can only be one.
    keys = {chromosome_key(name) for name in profile.chromosomes}
    key = chromosome_key if keys & {"23", "24"} and keys & {"X", "Y"} else human_key
    bounds = [profile.locate(segments["chrom"], segments[side].to_numpy(np.int64), key) for side in ("start", "end")]
    if len(profile) and not (bounds[1] > bounds[0]).any():
        raise InputError(
            f"no segment of sample {profile.sample!r} covers any of its probes. "
            "Check that the two files name their samples and chromosomes alike."
        )
    edges = np.unique(np.concatenate([profile.offsets, *bounds]))
    return edges[edges >= 0]


def _intervals(profile: Profile, edges: Ints, kept: Bools) -> tuple[Ints, Ints]:
    """Return each edge's 95% interval in probes: between its kept neighbours if it is kept, else among all."""
    search = profile.measured.search
    points = search.positions(edges)
    if not kept.all():
        points[kept] = search.positions(edges[kept])
    return np.minimum(points[:, 0], edges), np.maximum(points[:, 2], edges)


def _p_values(profile: Profile, edges: Ints, options: BootstrapOptions) -> Floats:
    if len(edges) == len(profile.offsets):
        return np.empty(0)
    if options.model == "published":
        return published_p_values(profile, edges, options.resamples, options.seed)
    rng = generator(options.seed, profile.sample)
    return np.maximum(breakpoint_p_values(profile.measured, edges, options.resamples, rng), MIN_P)


def bootstrap_sample(profile: Profile, segments: pd.DataFrame, options: BootstrapOptions) -> Supported:
    """Test one sample's breakpoints, and merge away those beyond the false discovery rate."""
    edges = _candidate_edges(profile, segments)
    inner = ~np.isin(edges, profile.offsets)
    cuts, p = edges[inner], _p_values(profile, edges, options)
    q = significant(benjamini_hochberg(p * len(profile)))
    kept = ~inner
    kept[inner] = q <= options.max_fdr
    low, high = _intervals(profile, edges, kept) if len(cuts) else (edges, edges)
    supported = segment_table(profile, edges[kept])
    means = supported["log2"].to_numpy() if kept.all() else observed_means(profile, edges)
    jumps = np.diff(means)[inner[1:-1]]
    jumps[kept[inner]] = np.diff(supported["log2"].to_numpy())[inner[kept][1:-1]]
    columns = (
        *(profile.sample, chromosome_names(profile, cuts), profile.start[cuts]),
        *(np.minimum(profile.end[low[inner] - 1], profile.start[low[inner]]), profile.start[high[inner]]),
        *(rounded(jumps), significant(p), q, kept[inner]),
    )
    return Supported(supported, pd.DataFrame(dict(zip(BREAKPOINTS, columns, strict=True)), copy=False))


def bootstrap_fdr(
    probes: Source,
    segments: Source,
    options: BootstrapOptions | None = None,
    sheet: Item | None = None,
    alleles: Source | None = None,
    normal_alleles: Source | None = None,
) -> Supported:
    """Give each breakpoint of `segments` a q-value and a 95% interval, and merge away the unsupported ones.

    `alleles` adds their track, and `normal_alleles` says which sites are heterozygous.
    """
    options = options or BootstrapOptions()
    samples, _ = read_inputs(probes, sheet, alleles, normal_alleles)
    if isinstance(segments, pd.DataFrame) and set(SAMPLE_SPAN) <= set(segments):
        segments = segments[list(SAMPLE_SPAN)].assign(
            log2=0.0
        )  # only the bounds matter, so a table may have nothing else
    test = partial(bootstrap_sample, options=options)
    results = list(map_with_segments(test, samples, read_segments(segments), options.threads))
    return Supported(joined(result.segments for result in results), joined(result.breakpoints for result in results))
