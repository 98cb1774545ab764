"""Segments: SEG in its many forms, CNVkit's .cns and GATK's layouts."""

import logging
from os import PathLike

import numpy as np
import pandas as pd

from cnseg.core.arrays import Floats, rounded
from cnseg.core.genome import CENTRING_CHROMOSOMES, Genome, check_coordinates, chromosome_order
from cnseg.core.schemas.segments import SEGMENTS
from cnseg.errors import InputError
from cnseg.io import columns
from cnseg.io.dialect import MISSING
from cnseg.io.names import Roll, chromosome_name, fallback_names, name_in_preamble
from cnseg.io.sources import Item, Source, items, origin
from cnseg.io.table import Column, Table, listed
from cnseg.io.tables import load
from cnseg.io.writing import write_table
from cnseg.specs.reading import ReadingOptions

_HEADER = ("ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean")
#: No copies have no log2; this ratio is far below any cut-off for a deep loss.
_LEAST_RATIO = 2.0**-8
#: Medians of means with no negative among them: too high for a genome's log2 ratios, and too high for any.
_LINEAR_MEDIAN, _IMPOSSIBLE_MEDIAN = 0.7, 10

log = logging.getLogger("cnseg")


def _value_column(table: Table, taken: set[int], options: ReadingOptions) -> int:
    if options.value_column:
        return columns.chosen(table, options.value_column[0], "--value-column")
    if (named := table.find("mean")) is not None:
        return named
    left = [at for at in range(table.width) if at not in taken and table.is_numeric(at) and table.cells(at)]
    left = [at for at in left if not table.header or table.header[at]]
    if len(left) == 1 or (left == [4, 5] and table.find("probes") is None):
        return left[-1]
    cause = f"cannot tell which column holds the segment means: {columns.listing(table)}. Name it with --value-column."
    raise InputError(cause, table.path, table.header_line)


def _layout(table: Table, options: ReadingOptions) -> dict[str, Column]:
    found = {role: columns.column_of(table, role, options) for role in ("sample", "chrom", "start", "end")}
    if found["sample"] is None:
        found["sample"] = table.find("id")
    named_by_user = options.chrom_column or options.value_column
    is_probe_table = table.named("weight") is not None and table.named("class") is not None
    if is_probe_table or not (found["sample"] is not None or named_by_user or columns.holds_segments(table, options)):
        cause = f"this is not a table of segments: {columns.listing(table)}. A SEG has {' '.join(_HEADER)}."
        raise InputError(cause, table.path, table.header_line)
    if found["chrom"] in (None, 1) and columns.has_seg_order(table) and table.header[:1] != [""]:
        found = {role: usual if at is None else at for usual, (role, at) in enumerate(found.items())}
    if lacking := [role for role in ("chrom", "start", "end") if found[role] is None]:
        cause = f"no {lacking[0]} column: {columns.listing(table)}. Name it with --{lacking[0]}-column."
        raise InputError(cause, table.path, table.header_line)
    places = {role: at for role, at in (found | {"probes": table.find("probes")}).items() if at is not None}
    places["log2"] = _value_column(table, set(places.values()), options)
    if places["log2"] == 5 and 4 not in places.values() and not columns.holds_fractions(table, 4):
        places.setdefault("probes", 4)
    kinds = {"sample": "name", "chrom": "name", "start": "position", "end": "position"}
    return {role: Column(at, kinds.get(role, "number"), optional=True) for role, at in places.items()}  # type: ignore


def _as_log2(table: Table, frame: pd.DataFrame, scale: str | None) -> Floats:
    values = frame["log2"].to_numpy()
    if scale in ("counts", "depth"):
        raise InputError(f"segment means cannot be {scale}. Give --scale log2, log10, ratio or copies.", table.path)
    if scale in ("ratio", "copies"):
        table.refuse(frame, values < -1, f"a negative mean, although --scale is {scale}.")
        return rounded(np.log2(np.maximum(values / (2 if scale == "copies" else 1), _LEAST_RATIO)))
    if scale is None and len(values) and values.min() >= 0:
        median, whole_genome = np.median(values), frame["chrom"].nunique() >= CENTRING_CHROMOSOMES
        if median > _IMPOSSIBLE_MEDIAN or (median > _LINEAR_MEDIAN and whole_genome):
            cause = f"the means do not look like log2 ratios: none is negative and their median is {median:.3g}."
            raise InputError(f"{cause} Say what they are with --scale ratio, copies or log2.", table.path)
    return rounded(values / np.log10(2)) if scale == "log10" else values + 0.0


def _measured(table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """Leave out the rows without a mean, which segmenters write where a chromosome or a sample had no data.

    Old versions of CNVkit also leave rows that hold no probe and no base.
    """
    if len(lines := frame.index[frame["log2"].isna() & frame["start"].notna()]):
        log.warning("%s: left out %d segments without a mean, the first on line %d", table.path, len(lines), lines[0])
    frame = frame[frame["log2"].notna() & ~((frame["probes"] == 0) & (frame["end"] < frame["start"]))]
    unplaced = frame["chrom"].isin(MISSING) | frame["start"].isna() | frame["end"].isna()
    table.refuse(frame, unplaced, "the segment has a mean but no chromosome, start or end.")
    table.refuse(frame, frame["sample"] == "", "the sample's name is missing.")
    table.refuse(frame, np.isinf(frame["log2"]), "the mean is infinite. Write a low number for a complete loss.")
    table.refuse(frame, frame["probes"] < 0, "the probe count is negative. Check the order of the columns.")
    columns.check_places(table, frame)
    return frame


def _sorted(frame: pd.DataFrame, genome: Genome) -> tuple[pd.DataFrame, np.ndarray]:
    """Sort, give each sample one spelling of a chromosome, and mark the rows that follow one on their chromosome."""
    codes, spellings = pd.factorize(frame["chrom"])
    names = [chromosome_name(name) for name in spellings]
    ranks: dict[str, int] = {}
    for name in chromosome_order(names):
        ranks.setdefault(genome.key(name), len(ranks))
    rank = np.array([ranks[genome.key(name)] for name in names], dtype=np.int64)
    group = pd.factorize(frame["sample"])[0] * len(ranks) + rank[codes]
    _, first, inverse = np.unique(group, return_index=True, return_inverse=True)
    frame = frame.assign(chrom=pd.array(names, dtype="str").take(codes[first][inverse]))
    order = np.lexsort((frame["end"], frame["start"], group))
    return frame.iloc[order], np.diff(group[order], prepend=-1) == 0


def _without_overlaps(table: Table, frame: pd.DataFrame, follows: np.ndarray) -> pd.DataFrame:
    """End a segment where the next starts. Overlaps come from a shared end or overlapping bins, and so are slight."""
    start, end = frame["start"].to_numpy(copy=True), frame["end"].to_numpy(copy=True)
    overlap = np.where(follows, np.roll(end, 1) - start, 0)
    shorter = np.minimum(end - start, np.roll(end - start, 1))
    advice = "If they belong to two samples, give those different names."
    table.refuse(
        frame.assign(other=np.roll(frame.index, 1)),
        (overlap > 1) & (2 * overlap > shorter),
        lambda row: f"this segment of {row['sample']!r} overlaps the one on line {row['other']}. {advice}",
    )
    for row in np.flatnonzero(overlap > 0):
        if start[row] > start[row - 1]:
            end[row - 1] = start[row]
        else:  # the earlier one is a single probe, at the position where this one starts
            start[row] = end[row - 1]
    return frame.assign(start=start, end=end)[end > start]


def _read_file(item: Item, fallback: str, options: ReadingOptions) -> tuple[pd.DataFrame, list[str]]:
    """Return a file's segments and every sample that it names."""
    table = columns.open_table(item, options)
    layout = _layout(table, options)
    if table.frame is not None and table.header[:6] == list(SEGMENTS.required):
        return load(item, SEGMENTS), named_samples(table.frame)
    frame = table.read(layout)
    if "sample" in frame:
        named = frame["sample"][frame["log2"].notna() | ~frame["chrom"].isin(MISSING) | ~frame["sample"].isin(MISSING)]
        samples = [name for name in named.unique() if name]
    else:
        samples = [name_in_preamble(table.preamble) or fallback]
    if options.rename and len(samples) == 1:
        samples = [fallback]
    if "sample" not in frame or samples == [fallback]:
        frame["sample"] = samples[0]
    frame = _measured(table, frame.reindex(columns=list(SEGMENTS)))
    is_cns_or_bed = table.header[:1] in (["#chrom"], ["#chr"]) or table.named("chromStart") is not None
    is_cns_or_bed |= "sample" not in layout and {"gene", "log2"} <= set(table.keys)
    start = np.maximum(frame["start"].to_numpy(np.int64) - (not is_cns_or_bed), 0)
    end = np.maximum(frame["end"].to_numpy(np.int64), start + 1)
    frame = frame.assign(start=start, end=end, log2=_as_log2(table, frame, options.scale)).astype({"sample": "str"})
    frame = check_coordinates(frame, options.genome, table.path, numbered=True)
    return _without_overlaps(table, *_sorted(frame, Genome.of(options.genome))), samples


def read_segments(source: Source, options: ReadingOptions | None = None) -> pd.DataFrame:
    """Read segments as `SEGMENTS`, samples in the order of the files. See also `named_samples`."""
    options, paths, roll, frames = options or ReadingOptions(), list(items(source)), Roll(), []
    for path, fallback in zip(paths, fallback_names(paths, options.sample), strict=True):
        frame, samples = _read_file(path, fallback, options)
        frames.append(frame)
        for name in samples:
            roll.add(name, origin(path))
    segments = pd.concat(frames, ignore_index=True)
    present = set(segments["sample"].unique())
    if empty := tuple(name for name in roll.sources if name not in present):
        log.info("no segments for %s", listed(empty))
        segments.attrs["without_segments"] = empty
    return segments


def named_samples(segments: pd.DataFrame) -> list[str]:
    """Return the samples of a table from `read_segments`, then those that its files named but gave no segment."""
    return [*map(str, segments["sample"].unique()), *segments.attrs.get("without_segments", ())]


def write_segments(segments: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a SEG file, which is 1-based and inclusive."""
    table = segments[list(SEGMENTS)].assign(start=segments["start"] + 1)
    write_table(table.set_axis(list(_HEADER), axis="columns"), path)
