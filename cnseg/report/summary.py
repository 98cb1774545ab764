"""The few lines with which `cnseg run` ends."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cnseg.copynumber.call_gains_losses import SampleCalls
from cnseg.genes.annotate_genes import Annotated
from cnseg.report.events import Event, annotated_events, span_text, telling_gene
from cnseg.report.words import known

MOST_SAMPLES, MOST_EVENTS, MOST_GENES, MOST_ARMS, MOST_REGIONS = 10, 4, 4, 12, 8


def _shortened(words: list[str], most: int) -> str:
    return " ".join(words[:most]) + f" and {len(words) - most} more" * (len(words) > most)


def _heading(row: Mapping[str, Any]) -> str:
    reason = f": {row['qc_reason']}" if row["qc"] != "pass" else ""
    return f"{row['sample']}: {_fit(row)}; QC {row['qc']}{reason}"


def _fit(row: Mapping[str, Any]) -> str:
    if row.get("specimen") == "germline":
        return "germline"
    if row.get("tumour_detected") and (row.get("specimen") == "plasma" or "purity" not in row):
        interval = (
            f" ({row['tumour_fraction_low']:.1%} to {row['tumour_fraction_high']:.1%})"
            if "tumour_fraction_high" in row
            else ""
        )
        return f"tumour fraction {row['tumour_fraction']:.1%}{interval}"
    bound = (
        f", and up to {row['tumour_fraction_high']:.1%} tumour DNA is not ruled out"
        if "tumour_fraction_high" in row
        else ""
    )
    if "tumour_detected" in row and not row["tumour_detected"]:
        return f"tumour not detected{bound}"
    if "purity" not in row:
        return f"purity not estimable{bound}"
    return f"purity {row['purity']:.2f}, ploidy {row['ploidy']:.1f} ({row['purity_status']})"


def _event(event: Event) -> str:
    copies = "" if np.isnan(event.copy_number) else f"CN {event.copy_number:<3.0f} "
    return f"  {event.change:<14}{copies}log2 {event.log2:+.2f}  {event.place}  {' '.join(event.genes)}".rstrip()


def _events(calls: pd.DataFrame, arms: pd.DataFrame) -> list[str]:
    """Return the first focal events, in the report's order, and the altered arms."""
    if calls.empty:
        return []
    lines = [_event(event) for event in annotated_events(calls, arms) if not event.broad][:MOST_EVENTS]
    signs = {"gain": "+", "loss": "-"}
    if changed := [signs[call] + arm for arm, call in zip(arms["arm"], arms["call"], strict=True) if call in signs]:
        lines.append(f"  {'arms':<14}{_shortened(changed, MOST_ARMS)}")
    return lines or ["  no gain or loss is large enough to call"]


def _regions(regions: pd.DataFrame) -> list[str]:
    """Return the strongest regions, those with a listed or well-known gene first, and that gene first in each."""
    lines: dict[bool, list[str]] = {True: [], False: []}
    for row in map(known, regions.sort_values(["q_value", "score"], ascending=[True, False]).to_dict("records")):
        genes = [] if row.get("gene_distance") else row.get("genes", "").split(",")
        telling = telling_gene(genes, 1 if row["type"] == "gain" else -1, set(row.get("listed_genes", "").split(",")))
        names = _shortened(list(dict.fromkeys(filter(None, (telling, *genes)))), MOST_GENES)
        place = row.get("cytoband") or f"{row['chrom']}:{span_text(row['start'], row['end'])}"
        lines[bool(telling)].append(f"  {row['type']} in {row['frequency']:<4.0%}  {place}  {names}".rstrip())
    return [*lines[True], *lines[False]][:MOST_REGIONS]


class Summary:
    """Describes the first few samples, and counts the rest."""

    def __init__(self) -> None:
        self._events: dict[str, list[str]] = {}

    def add(self, annotated: Annotated, called: SampleCalls) -> None:
        """Take one sample's results, and its calls with their genes."""
        if len(self._events) < MOST_SAMPLES:
            self._events[called.row["sample"]] = _events(annotated.bed, called.arms)

    def text(self, samples: pd.DataFrame, regions: pd.DataFrame | None) -> str:
        """Return the summary of a sample table, ending with the strongest recurrent regions if they were sought."""
        shown = map(known, samples[samples["sample"].isin(self._events)].to_dict("records"))
        lines, count = [line for row in shown for line in (_heading(row), *self._events[row["sample"]])], len(samples)
        if count > MOST_SAMPLES:
            tally = ", ".join(f"{(samples['qc'] == verdict).sum()} {verdict}" for verdict in ("pass", "warn", "fail"))
            lines.append(f"... and {count - MOST_SAMPLES} more in samples.tsv. QC of all {count}: {tally}")
        if regions is not None:
            lines += [f"Recurrent regions: {len(regions)}", *_regions(regions)]
        return "\n".join(lines)
