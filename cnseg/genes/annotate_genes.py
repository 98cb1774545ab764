"""annotate-genes: the genes and cytobands of calls or recurrent regions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cnseg.core.arrays import Ints, rounded
from cnseg.core.genome import check_coordinates
from cnseg.core.intervals import overlapping_pairs
from cnseg.core.profile import Profile
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.core.schemas.genes import GENE_PANEL, GENES
from cnseg.errors import InputError
from cnseg.genes import assign, detection
from cnseg.genes.index import GeneIndex
from cnseg.specs.annotate import AnnotateOptions

_CALLS = pd.CategoricalDtype(list(CALL_NAMES))
_ADDED = ["cytoband", "genes", "gene_distance", "listed_genes"]


@dataclass(frozen=True)
class Annotated:
    """`bed` is the input with its new columns. `genes` needs calls and gene models, and `panel` a gene list too."""

    bed: pd.DataFrame
    genes: pd.DataFrame | None = None
    panel: pd.DataFrame | None = None


def _with_names(index: GeneIndex, table: pd.DataFrame, gene: Ints, row: Ints, **columns: Any) -> pd.DataFrame:
    """Add `columns` and the genes of each row, in place of any earlier annotation."""
    columns["genes"] = assign.joined_names(index, gene, row, len(table))
    if index.has_list:
        columns["listed_genes"] = assign.joined_names(
            index, gene[index.listed[gene]], row[index.listed[gene]], len(table)
        )
    earlier = [name for name in _ADDED if name in table]
    table = table.drop(columns=earlier) if earlier else table
    return table.assign(**{name: pd.array(values, dtype="str") for name, values in columns.items()})


def _panel(
    index: GeneIndex, genes: pd.DataFrame, profile: Profile | None, probes: assign.ProbeLine | None, row: Mapping | None
) -> pd.DataFrame:
    rows = np.flatnonzero(index.listed)
    listed, tumour = genes.iloc[rows].astype({"sample": "str", "gene": "str", "chrom": "str"}), detection.Tumour.of(row)
    count, limit = np.full(len(rows), np.nan), np.full(len(rows), np.nan)
    if profile is not None and probes:
        first, found = probes.overlapping(index.low[rows], index.high[rows])
        count, limit = found.astype(np.float64), detection.detectable_log2(profile, first, found)
    single = [tumour.sex == "XY" and index.genome.key(name) in ("X", "Y") for name in listed["chrom"]]
    dose = np.where(np.array(single, dtype=bool) & ~index.pseudoautosomal[rows], 0.5, 1.0)
    (gain, loss), copies = tumour.copies(limit, dose), dose * tumour.baseline_copies
    findings = [
        "no change seen; without probes, what could be seen is unknown"
        if call == "neutral" and not probes
        else detection.finding(call if isinstance(call, str) else None, least, up, down, present, tumour)
        for call, least, up, down, present in zip(listed["call"], limit, gain, loss, copies, strict=True)
    ]
    listed = listed.assign(
        split=listed["split"].astype("boolean"),
        probes=count,
        detectable_log2=rounded(limit, 2),
        detectable_gain=rounded(gain, 1),
        detectable_loss=rounded(loss, 1),
        finding=findings,
    )
    entries = pd.DataFrame(index.entries, dtype="str").merge(listed, on="gene", how="left")
    entries = entries.astype({"start": "Int64", "end": "Int64"})
    return entries.assign(sample=genes["sample"].iloc[0], finding=entries["finding"].fillna(entries["problem"]))[
        [*GENE_PANEL]
    ]


def annotate_sample(
    index: GeneIndex, calls: pd.DataFrame, profile: Profile | None = None, sample_row: Mapping[str, Any] | None = None
) -> Annotated:
    """Annotate one sample's calls. Only altered rows list their genes. A sample without calls has no gene rows."""
    segments = assign.Segments.of(index, calls)
    probes = assign.ProbeLine(index, profile) if index.size and profile is not None and len(profile) else None
    gene, segment = pairs = assign.overlaps(index, segments, probes)
    altered = (np.abs(segments.level) > 0)[segment]
    bed = _with_names(
        index, calls, gene[altered], segment[altered], cytoband=index.cytobands(segments.low, segments.high)
    )
    if not index.size or calls.empty:
        return Annotated(bed)
    chosen, split = assign.choose_segments(index, segments, pairs, probes)
    unmeasured = probes.overlapping(index.low, index.high)[1] == 0 if probes else chosen < 0
    codes = np.append(np.nan_to_num(segments.level + assign.NEUTRAL, nan=-1), -1).astype(np.int8)
    columns = (
        pd.Categorical.from_codes(np.zeros(index.size, np.int8), pd.Index([calls["sample"].iloc[0]], dtype="str")),
        index.symbols,
        index.chromosomes(tuple(calls["chrom"].unique())),
        index.start,
        index.end,
        np.append(segments.log2, np.nan)[chosen],
        np.append(calls["copy_number"].to_numpy(np.float64), np.nan)[chosen],
        pd.Categorical.from_codes(codes[chosen], dtype=_CALLS),
        split,
        pd.arrays.BooleanArray(unmeasured, np.zeros(index.size, bool) if probes else ~unmeasured),
    )
    genes = pd.DataFrame(dict(zip(GENES, columns, strict=True)), copy=False)
    return Annotated(bed, genes, _panel(index, genes, profile, probes, sample_row) if index.has_list else None)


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
    named = _with_names(index, regions, gene[order], row[order], cytoband=index.cytobands(middle, middle + 1))
    return named.assign(gene_distance=pd.array(distance, dtype="Int64"))


def paired_samples(
    calls: pd.DataFrame, probes: Iterable[pd.DataFrame] | None
) -> Iterator[tuple[str, pd.DataFrame, Profile | None]]:
    """Yield each sample's name, calls and probes: in the order of the probes, if there are any."""
    waiting = dict(calls.groupby("sample", sort=False, observed=True).indices.items())
    for table in probes or ():
        if (rows := waiting.pop(name := table["sample"].iloc[0], None)) is not None:
            yield name, calls.iloc[rows], Profile.from_table(table)
    if probes is not None and waiting:
        raise InputError(f"sample {next(iter(waiting))!r} has calls but no probes. Give the probe table it came from.")
    for sample, rows in sorted(waiting.items(), key=lambda item: item[1][0]):
        yield str(sample), calls.iloc[rows], None


def annotate_samples(
    index: GeneIndex, calls: pd.DataFrame, probes: Iterable[pd.DataFrame] | None, samples: pd.DataFrame | None
) -> Iterator[Annotated]:
    """Annotate a cohort's calls one sample at a time. `probes` yields one table a sample."""
    rows: dict[str, Any] = {} if samples is None else {row["sample"]: row for row in samples.to_dict("records")}
    for name, own, profile in paired_samples(calls, probes):
        yield annotate_sample(index, own, profile, rows.get(name))
    if calls.empty:
        yield annotate_sample(index, calls)


def annotate_genes(
    table: pd.DataFrame,
    options: AnnotateOptions | None = None,
    *,
    genes: pd.DataFrame | None = None,
    gene_list: Sequence[str] = (),
    probes: pd.DataFrame | None = None,
    samples: pd.DataFrame | None = None,
) -> Annotated:
    """Annotate calls (`CALLS`) or recurrent regions (`REGIONS`).

    `genes` has `chrom start end gene` and replaces the genes of `options.genome`. The gene table has a row for each
    sample and gene, so for a large cohort use `annotate_samples`, which yields one sample at a time.
    """
    options = options or AnnotateOptions()
    check_coordinates(table, options.genome, None)
    index = GeneIndex(options.genome, genes, gene_list, options.noncoding_genes)
    if "peak_start" in table:
        return Annotated(annotate_regions(index, table))
    each = None if probes is None else (own for _, own in probes.groupby("sample", sort=False, observed=True))
    results = list(annotate_samples(index, table, each, samples))

    def stacked(part: str) -> Any:
        frames = [frame for result in results if (frame := getattr(result, part)) is not None]
        return pd.concat(frames, ignore_index=True) if frames else None

    return Annotated(stacked("bed"), stacked("genes"), stacked("panel"))
