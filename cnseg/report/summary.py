"""The few lines with which `cnseg run` ends."""

import pandas as pd

from cnseg.copynumber.call_gains_losses import SampleCalls
from cnseg.genes.annotate_genes import Annotated
from cnseg.genes.index import GeneIndex
from cnseg.report.events import Event, annotated_events, region_headlines, span_text
from cnseg.report.words import known, no_change_words, one_line

MAX_SAMPLES, MAX_EVENTS, MAX_GENES, MAX_ARMS, MAX_REGIONS = 10, 4, 4, 12, 8


def _shortened(words: list[str], most: int) -> str:
    return " ".join(words[:most]) + f" and {len(words) - most} more" * (len(words) > most)


def _event(event: Event) -> str:
    copies = event.copies and f"CN {event.copies:<3} "
    return f"  {event.change:<13} {copies}log2 {event.log2:+.2f}  {event.place}  {' '.join(event.genes)}".rstrip()


def _events(calls: pd.DataFrame, arms: pd.DataFrame) -> list[str]:
    """Return the first focal events, in the report's order, and the altered arms."""
    if calls.empty:
        return []
    lines = [_event(event) for event in annotated_events(calls, arms) if not event.broad][:MAX_EVENTS]
    signs = {"gain": "+", "loss": "-"}
    if changed := [signs[call] + arm for arm, call in zip(arms["arm"], arms["call"], strict=True) if call in signs]:
        lines.append(f"  {'arms':<14}{_shortened(changed, MAX_ARMS)}")
    if neutral := arms["arm"][arms["loh"].fillna(False).astype(bool) & (arms["call"] == "neutral")].tolist():
        lines.append(f"  {'LOH of arms':<14}{_shortened(neutral, MAX_ARMS)}")
    return lines


def _regions(regions: pd.DataFrame, index: GeneIndex) -> list[str]:
    """Return the strongest regions, those headed by a listed or well-known gene first."""
    regions = regions.sort_values(["q_value", "score"], ascending=[True, False])
    lines: dict[bool, list[str]] = {True: [], False: []}
    rows = map(known, regions.to_dict("records"))
    for row, (name, telling) in zip(rows, region_headlines(regions, index), strict=True):
        genes = filter(None, (name * telling, *row.get("peak_genes", "").split(",")))
        place = row.get("cytoband") or f"{row['chrom']}:{span_text(row['start'], row['end'])}"
        names = _shortened(list(dict.fromkeys(genes)), MAX_GENES)
        lines[telling].append(f"  {row['type']} in {row['frequency']:<4.0%}  {place}  {names}".rstrip())
    return [*lines[True], *lines[False]][:MAX_REGIONS]


class Summary:
    """Describes the first few samples, and counts the rest."""

    def __init__(self, index: GeneIndex | None) -> None:
        self._index = index
        self._events: dict[str, list[str]] = {}

    def add(self, annotated: Annotated, called: SampleCalls) -> None:
        """Take one sample's results, and its calls with their genes."""
        if len(self._events) < MAX_SAMPLES:
            self._events[called.row["sample"]] = _events(annotated.bed, called.arms)

    def text(self, samples: pd.DataFrame, regions: pd.DataFrame | None) -> str:
        """Return the summary of a sample table, ending with the strongest recurrent regions if they were sought."""
        lines, count = [], len(samples)
        for row in map(known, samples[samples["sample"].isin(self._events)].to_dict("records")):
            quiet = [] if "tumour_fraction_high" in row or row["qc"] == "fail" else [f"  {no_change_words(row)}"]
            lines += [f"{row['sample']}: {one_line(row)}", *(self._events[row["sample"]] or quiet)]
        if count > MAX_SAMPLES:
            tally = ", ".join(f"{(samples['qc'] == verdict).sum()} {verdict}" for verdict in ("pass", "warn", "fail"))
            lines.append(f"... and {count - MAX_SAMPLES} more in samples.tsv. QC of all {count}: {tally}")
        if regions is not None:
            lines += [f"Recurrent regions: {len(regions)}", *_regions(regions, self._index or GeneIndex())]
        return "\n".join(lines)
