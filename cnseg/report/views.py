"""What is drawn of a sample and of a cohort, on the genome's axis. The page and the figures both start from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cnseg.core.arrays import FloatMatrix, Floats, Ints, expand
from cnseg.core.profile import Profile
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.genes.assign import NEUTRAL, WIDEST_GAPS
from cnseg.report.events import Event
from cnseg.report.layout import Layout
from cnseg.report.thinning import thin
from cnseg.report.words import Fit

#: The log2 axis of a whole genome spans at least the inner two and at most the outer two; what lies beyond is marked.
GENOME_SCALE = (-2.5, -1.0, 1.0, 3.0)
#: The same within one chromosome, where the height of an amplicon is worth the room.
CHROMOSOME_SCALE = (-6.0, -1.0, 1.0, 8.0)
SCALE_MARGIN = 0.5
#: A neutral segment below this is a female's Y, and does not stretch the scale.
ABSENT = -1.5
#: The log2 change at which the heat map's colours are full.
HEAT_LIMIT = 1.0
#: A purity fit this many nats worse than the best has the palest colour.
COST_LIMIT = 15.0
_HEAT_CELLS, _LEAST_BINS, _MOST_BINS = 1_000_000, 200, 1500
_COPIES_ON_AXIS = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500])


@dataclass(frozen=True)
class Probes:
    """The probes that are drawn, in order of `x`, out of `total`. `level` is that of each one's segment.

    `gaps` has the ends of each stretch without probes that may be too wide for its genes to get a call.
    """

    x: Ints
    log2: Floats
    level: Ints
    total: int
    gaps: list[tuple[int, int]]


@dataclass(frozen=True)
class SampleView:
    """`row` has the known values of the sample table. The tables have `x0` and `x1`, and `calls` a `level` too."""

    row: Mapping[str, Any]
    calls: pd.DataFrame
    probes: Probes
    events: list[Event]
    fits: list[Fit]
    breakpoints: pd.DataFrame | None
    landscape: pd.DataFrame | None
    panel: pd.DataFrame | None

    @property
    def name(self) -> str:
        return self.row["sample"]

    @property
    def counted(self) -> bool:
        """Whether the sample is part of the cohort's frequencies."""
        return self.row.get("role") != "normal" and self.row.get("qc") != "fail" and len(self.calls) > 0

    def copy_axis(self) -> tuple[Ints, Floats]:
        """Return copy numbers and the log2 at which an autosome has them; none without a purity."""
        if not {"purity", "baseline"} <= self.row.keys():
            return np.empty(0, np.int64), np.empty(0)
        purity = self.row["purity"]
        ratio = (_COPIES_ON_AXIS * purity + 2 * (1 - purity)) / 2
        return _COPIES_ON_AXIS[ratio > 0], self.row["baseline"] + self.row.get("compression", 1) * np.log2(
            ratio[ratio > 0]
        )


def placed_calls(calls: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Put calls on the axis, in order, with a `level` from -2 to 2 and a `change` from the neutral log2."""
    code = pd.Index(CALL_NAMES).get_indexer(pd.Index(calls["call"]))
    calls = calls.assign(level=np.where(code < 0, 0, code - NEUTRAL), change=calls.get("change", calls["log2"]))
    return layout.placed(calls).sort_values("x0", kind="stable")


def drawn_probes(profile: Profile | None, calls: pd.DataFrame, layout: Layout, budget: int) -> Probes:
    """Place one sample's probes, and thin them to about `budget`."""
    if profile is None or calls.empty:
        return Probes(np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), 0, [])
    origin = np.repeat(layout.origins(pd.Series(profile.chromosomes)), np.diff(profile.offsets))
    rows = np.argsort(origin + profile.start, kind="stable")[: np.count_nonzero(np.isfinite(origin))]
    start, log2 = (origin + profile.start)[rows], profile.log2[rows]
    first = np.append(0, np.searchsorted(start, calls["x0"].to_numpy()[1:]))
    kept = thin(log2, first, calls["log2"].to_numpy(np.float64), budget)
    x = (start[kept] + (profile.end - profile.start)[rows[kept]] // 2).astype(np.int64)
    level, order = (
        calls["level"].to_numpy()[np.searchsorted(first, kept, side="right") - 1],
        np.argsort(x, kind="stable"),
    )
    begins = np.append(calls["x0"].iloc[0], np.maximum.accumulate((origin + profile.end)[rows])).astype(np.int64)
    ends = np.append(start, calls["x1"].iloc[-1]).astype(np.int64)
    wide = ends - begins > min(WIDEST_GAPS)
    gaps = list(zip(begins[wide].tolist(), ends[wide].tolist(), strict=True))
    return Probes(x[order], log2[kept][order], level[order], len(rows), gaps)


@dataclass(frozen=True)
class CohortView:
    """The genome in equal bins between `edges`.

    `gained` and `lost` are the shares of the `counted` samples, at the place in each bin where most are altered.
    `heat` has the mean log2 change of each sample that `order` numbers, most altered first; NaN where unmeasured.
    """

    edges: Floats
    gained: Floats
    lost: Floats
    counted: int
    order: list[int]
    heat: FloatMatrix


def _peak_counts(x0: Ints, x1: Ints, edges: Floats) -> Floats:
    """Return the most intervals that cover any one place in each bin."""
    places = np.sort(np.concatenate([x0, edges[:-1]]))
    places = places[places < edges[-1]]
    counts = np.searchsorted(np.sort(x0), places, side="right") - np.searchsorted(np.sort(x1), places, side="right")
    return np.maximum.reduceat(counts, np.searchsorted(places, edges[:-1]))


def _binned_change(calls: pd.DataFrame, edges: Floats) -> Floats:
    x0, x1, bins = calls["x0"].to_numpy(), calls["x1"].to_numpy(), len(edges) - 1
    row, at = expand(np.searchsorted(edges, x0, side="right") - 1, np.minimum(np.searchsorted(edges, x1), bins))
    bases = np.minimum(x1[row], edges[at + 1]) - np.maximum(x0[row], edges[at])
    covered = np.bincount(at, bases, bins)
    totals = np.bincount(at, bases * np.nan_to_num(calls["change"].to_numpy(np.float64))[row], bins)
    return np.divide(totals, covered, out=np.full(bins, np.nan), where=covered > 0)


def cohort_view(samples: Sequence[SampleView]) -> CohortView | None:
    """Bin the samples' calls. There is no cohort unless two samples have calls."""
    shown = [number for number, sample in enumerate(samples) if len(sample.calls)]
    if len(shown) < 2:
        return None
    calls = [samples[number].calls for number in shown]
    span = min(own["x0"].iloc[0] for own in calls), max(own["x1"].iloc[-1] for own in calls)
    edges = np.linspace(*span, 1 + np.clip(_HEAT_CELLS // len(shown), _LEAST_BINS, _MOST_BINS))
    heat = np.array([np.clip(_binned_change(own, edges), -HEAT_LIMIT, HEAT_LIMIT) for own in calls])
    order = np.argsort(-np.nansum(np.abs(heat), axis=1).round(6), kind="stable")
    counted = [sample.calls for sample in samples if sample.counted]
    x0, x1, level = (
        np.concatenate([np.empty(0, np.int64), *(own[name].to_numpy() for own in counted)])
        for name in ("x0", "x1", "level")
    )
    gained, lost = (_peak_counts(x0[rows], x1[rows], edges) / max(len(counted), 1) for rows in (level > 0, level < 0))
    return CohortView(edges, gained, lost, len(counted), [shown[row] for row in order], heat[order])


@dataclass(frozen=True)
class Report:
    """Everything that is shown. `genes` has `gene x0 x1 notable listed`, and `regions` gains `x0 x1 level label`."""

    title: str
    build: str | None
    layout: Layout
    samples: list[SampleView]
    cohort: CohortView | None
    genes: pd.DataFrame
    regions: pd.DataFrame | None
    methods: list[dict[str, Any]]

    def event_span(self, event: Event) -> tuple[int, int]:
        """Return where an event lies on the axis."""
        origin = self.layout.origin(event.chrom)
        return int(origin + event.start), int(origin + event.end)
