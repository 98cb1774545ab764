"""report: the results gathered into views for people to read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cnseg.core.genome import check_coordinates
from cnseg.core.profile import Profile
from cnseg.core.schemas.calls import CALLS
from cnseg.core.workers import progress
from cnseg.genes.annotate_genes import annotate_regions, paired_samples
from cnseg.genes.index import GeneIndex
from cnseg.report import words
from cnseg.report.events import EventFinder, span_text, telling_gene
from cnseg.report.layout import Layout
from cnseg.report.views import Report, SampleView, cohort_view, drawn_probes, placed_calls
from cnseg.segment.profiles import require_columns, split_samples
from cnseg.specs.report import ReportOptions

#: Probes drawn of all samples together, and the least and most of one. Each takes about 4 bytes of the page.
_PAGE_PROBES, _LEAST_PROBES, _MOST_PROBES = 4_000_000, 1000, 400_000
#: Regions of each kind that are labelled in the frequency plot: those with a telling gene, then the strongest.
_LABELLED_REGIONS = 12


@dataclass(frozen=True, kw_only=True)
class Results:
    """The tables to show beside the calls, as the stages return them. `records` are provenance records."""

    probes: pd.DataFrame | Iterable[pd.DataFrame] | None = None
    samples: pd.DataFrame | None = None
    breakpoints: pd.DataFrame | None = None
    landscape: pd.DataFrame | None = None
    arms: pd.DataFrame | None = None
    panel: pd.DataFrame | None = None
    regions: pd.DataFrame | None = None
    records: Sequence[Mapping[str, Any]] = field(default_factory=tuple)


class _BySample:
    def __init__(self, table: pd.DataFrame | None) -> None:
        self._table = table
        self._rows = {} if table is None else table.groupby("sample", observed=True).indices

    def __getitem__(self, name: str) -> pd.DataFrame | None:
        return self._table.iloc[self._rows[name]] if self._table is not None and name in self._rows else None


def _kept_breakpoints(table: pd.DataFrame | None, layout: Layout) -> pd.DataFrame | None:
    if table is None:
        return None
    kept = layout.placed(table[table["kept"].astype(bool)], "low", "high")
    return kept.assign(offset=kept["position"] - kept["low"])


def _genes(index: GeneIndex, finder: EventFinder, layout: Layout) -> pd.DataFrame:
    columns = {"chrom": index.chromosomes(()), "start": index.start, "end": index.end, "gene": index.names}
    genes = pd.DataFrame(columns | {"notable": finder.notable, "listed": index.listed})
    return layout.placed(genes).sort_values("x0", kind="stable")


def _regions(table: pd.DataFrame | None, index: GeneIndex, layout: Layout) -> pd.DataFrame | None:
    if table is None or table.empty:
        return None
    table = layout.placed(table if "genes" in table else annotate_regions(index, table))
    listed, level = set(index.names[index.listed]), np.where(table["type"] == "gain", 1, -1)
    labels, plain = [], []
    for row, direction in zip(map(words.known, table.to_dict("records")), level, strict=True):
        genes = [] if row.get("gene_distance") else row.get("genes", "").split(",")
        telling = telling_gene(genes, direction, listed)
        place = row.get("cytoband") or f"{row['chrom']}:{span_text(row['start'], row['end'])}"
        labels.append(next(filter(None, (telling, *genes, place))))
        plain.append(telling is None)
    table = table.assign(level=level, label=labels, plain=plain).sort_values(["plain", "q_value"], kind="stable")
    labelled = table.groupby("level").cumcount() < _LABELLED_REGIONS
    return table.assign(label=table["label"].where(labelled, ""))


def _sample_views(
    calls: pd.DataFrame, results: Results, finder: EventFinder, layout: Layout, build: str | None
) -> list[SampleView]:
    """Return the samples in the order of the sample table, then of the calls."""
    listed = [] if results.samples is None else results.samples.to_dict("records")
    rows: dict[str, dict[str, Any]] = {row["sample"]: words.known(row) for row in listed}
    rows |= {name: {"sample": name} for name in calls["sample"].unique() if name not in rows}
    budget = int(np.clip(_PAGE_PROBES // max(len(rows), 1), _LEAST_PROBES, _MOST_PROBES))
    breakpoints = _BySample(_kept_breakpoints(results.breakpoints, layout))
    arms, landscape, panel = map(_BySample, (results.arms, results.landscape, results.panel))
    calls = placed_calls(calls, layout)

    def view(name: str, own: pd.DataFrame, profile: Profile | None) -> SampleView:
        return SampleView(
            row=rows[name],
            calls=own,
            probes=drawn_probes(profile, own, layout, budget),
            events=finder(own, arms[name], profile) if len(own) else [],
            fits=words.refits(rows[name], results.records, build, profile is not None, len(rows) == 1),
            breakpoints=breakpoints[name],
            landscape=landscape[name],
            panel=panel[name],
        )

    probes: Iterator[pd.DataFrame] | Any = results.probes
    samples = paired_samples(calls, split_samples(probes) if isinstance(probes, pd.DataFrame) else probes)
    views = {name: view(name, own, profile) for name, own, profile in progress(samples, total=len(rows))}
    return [views.get(name) or view(name, calls.iloc[:0], None) for name in rows]


def build_report(
    calls: pd.DataFrame,
    results: Results | None = None,
    options: ReportOptions | None = None,
    index: GeneIndex | None = None,
) -> Report:
    """Gather calls, and any other results, for `write_page`, `write_figures` and `write_multiqc`.

    `results.probes` may yield one sample's table at a time. `index` replaces the genes of `options.genome`.
    """
    results, options = results or Results(), options or ReportOptions()
    require_columns(calls, CALLS.required, "calls")
    calls, index = check_coordinates(calls, options.genome, None), index or GeneIndex(options.genome)
    layout, finder = Layout(calls, options.genome), EventFinder(index)
    samples = _sample_views(calls, results, finder, layout, options.genome)
    return Report(
        title=options.title,
        build=options.genome,
        layout=layout,
        samples=samples,
        cohort=cohort_view(samples),
        genes=_genes(index, finder, layout),
        regions=_regions(results.regions, index, layout),
        methods=words.methods(results.records),
    )
