"""The few events that describe a sample in the report and the summary, named the way a cytogeneticist would."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.genome import chromosome_key, human_key
from cnseg.core.profile import Profile
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.genes import assign
from cnseg.genes.index import GeneIndex
from cnseg.report.landmarks import LANDMARKS

MOST_EVENTS = 12
#: A plain gain or loss is named after a gene only if it is shorter than this.
FOCAL = 10_000_000
#: Events shorter than this rank lower, as most are germline variants.
SHORT = 200_000
#: A gain or loss fainter than this may be a wave, and does not lead for holding a well-known gene.
_FAINT = 0.2
_SAME_LOG2, _NAMED_GENES = 0.25, 2
#: So many high-level events without a telling gene come before the arms, if they are too long for a common variant.
_BEFORE_ARMS, _LONG = 2, 1_000_000
#: Among events with a telling gene, an amplification or a deep loss counts this many times its height.
_HIGH_LEVEL = 3
_WORDS = ("deep loss", "loss", "", "gain", "amplification")
_LEVELS = {call: number - assign.NEUTRAL for number, call in enumerate(CALL_NAMES)}


@dataclass(frozen=True)
class Event:
    """`place` is bands, a span or an arm. `log2` and `copy_number` are those of the most extreme part.

    A subclonal event has no copy number.
    """

    place: str
    level: int
    chrom: str
    start: int
    end: int
    log2: float
    copy_number: float
    broad: bool = False
    genes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "/".join(self.genes) or self.place

    @property
    def change(self) -> str:
        return _WORDS[self.level + assign.NEUTRAL]

    @property
    def label(self) -> str:
        return f"{self.name} {self.change}"


@dataclass(frozen=True)
class Genes:
    """Genes, each with the row of a sample's calls that speaks for it, or -1. `direction` is that of `LANDMARKS`."""

    names: np.ndarray
    listed: Bools
    direction: Ints
    row: Ints


def _directions(names: np.ndarray) -> Ints:
    return np.array([LANDMARKS.get(name, 0) for name in names], dtype=np.int64)


class EventFinder:
    """Finds the events of any calls, with the genes and bands of an index."""

    def __init__(self, index: GeneIndex) -> None:
        self._index, self._direction = index, _directions(index.names)
        self.notable = index.listed | (self._direction != 0)

    def __call__(self, calls: pd.DataFrame, arms: pd.DataFrame | None, profile: Profile | None) -> list[Event]:
        index, segments = self._index, assign.Segments.of(self._index, calls)
        probes = assign.ProbeLine(index, profile) if profile is not None and len(profile) else None
        chosen, _ = assign.choose_segments(index, segments, assign.overlaps(index, segments, probes), probes)
        genes = Genes(index.names, index.listed, self._direction, chosen) if index.size else None
        bands = np.asarray(index.cytobands(segments.low, segments.high)) if index.genome.build else None
        return _ranked(calls, arms, genes, bands)


def annotated_events(calls: pd.DataFrame, arms: pd.DataFrame) -> list[Event]:
    """Find the events of calls that name their own genes and bands, if they have any. One probe names no gene."""
    bands = calls["cytoband"].fillna("").to_numpy(object) if "cytoband" in calls else None
    if "genes" not in calls or not calls["genes"].astype(bool).any():
        return _ranked(calls, arms, None, bands)
    cells, rows = calls["genes"].tolist(), np.lexsort((calls["change"].abs(), np.abs(_levels(calls))))
    rows = rows[~(calls["probes"].to_numpy(np.float64)[rows] < assign.SUPPORTING_PROBES)]
    strongest = {gene: row for row in rows.tolist() for gene in cells[row].split(",") if gene}
    names, listed = np.array(list(strongest), dtype=object), set(",".join(calls.get("listed_genes", ())).split(","))
    is_listed = np.array([name in listed for name in names], dtype=bool)
    return _ranked(
        calls, arms, Genes(names, is_listed, _directions(names), np.array([*strongest.values()], int)), bands
    )


def _ranked(
    calls: pd.DataFrame, arms: pd.DataFrame | None, genes: Genes | None, bands: np.ndarray | None
) -> list[Event]:
    """List events with a listed or well-known gene, then long high-level ones, whole arms, and the rest."""
    banded = bands is not None and any(bands)
    broad = sorted([] if arms is None else _whole_arms(arms, banded), key=lambda arm: arm.start - arm.end)
    named, strong, rest = _focal(calls, broad, genes, bands if banded else None)
    early = [event for event in strong if event.end - event.start >= _LONG][:_BEFORE_ARMS]
    return [*named, *early, *broad, *(event for event in strong if event not in early), *rest][:MOST_EVENTS]


def _levels(calls: pd.DataFrame) -> Ints:
    return np.array([_LEVELS.get(call, 0) for call in calls["call"].tolist()], dtype=np.int64)


def _chromosome(name: str, banded: bool) -> str:
    key = human_key(name) if banded else chromosome_key(name)
    return f"chr{key}" if key.isdecimal() or key in ("X", "Y") else name


def _whole_arms(arms: pd.DataFrame, banded: bool) -> Iterator[Event]:
    """Yield each altered arm, or its chromosome if all of that chromosome's arms have the same call."""
    columns = (arms[name].tolist() for name in ("chrom", "arm", "call", "start", "end", "log2", "copy_number"))
    by_chromosome: dict[str, list[Event]] = {}
    for chrom, arm, call, start, end, log2, copies in zip(*columns, strict=True):
        event = Event(arm, _LEVELS.get(call, 0), chrom, start, end, log2, copies, broad=True)
        by_chromosome.setdefault(chrom, []).append(event)
    for chrom, parts in by_chromosome.items():
        first, last = parts[0], parts[-1]
        if first.level == last.level and (len(parts) > 1 or first.place == chrom):
            parts = [replace(last, place=_chromosome(chrom, banded), start=first.start)]
        yield from (part for part in parts if part.level)


def _band_range(first: str, last: str) -> str:
    """Return the bands from one segment to a later one: `7p12.1-p11.2` from `7p12.1-p12` and `7p11.2`."""
    low, high = first.partition("-")[0], last.rpartition("-")[2].lstrip("0123456789XY")
    return low if low.endswith(high) else f"{low}-{high}"


def _focal(calls: pd.DataFrame, broad: list[Event], genes: Genes | None, bands: np.ndarray | None) -> list[list[Event]]:
    """Return the strongest runs with a telling gene, the other high-level ones, and the rest."""
    runs, run_of = _runs(calls)
    numbers, length = np.arange(len(runs["level"])), runs["end"] - runs["start"]
    known = genes or Genes(np.empty(0, object), np.empty(0, bool), numbers[:0], numbers[:0])
    gene_run = np.append(run_of, -1)[known.row]
    gene_level = np.append(runs["level"], 0)[gene_run]
    clear = (np.append(runs["height"], 0)[gene_run] >= _FAINT) | (np.abs(gene_level) == 2)
    telling = (gene_level != 0) & (known.listed | ((known.direction * gene_level > 0) & clear))
    strong = (np.abs(runs["level"]) == 2) & (np.isin(numbers, gene_run) | (genes is None))
    named = np.isin(numbers, [run for run in np.unique(gene_run[telling]) if strong[run] or _is_focal(runs, run)])
    rest = (runs["level"] != 0) & ~named & ~strong
    for arm in broad:
        same = (runs["chrom"] == arm.chrom) & (runs["level"] == arm.level)
        rest &= ~(same & (runs["start"] < arm.end) & (runs["end"] > arm.start))

    def event(run: int) -> Event:
        own = np.flatnonzero((gene_run == run) & (telling | ~named[run]))
        own = own[np.lexsort((known.names[own].astype(str), ~known.listed[own]))]
        names = tuple(known.names[own[: _NAMED_GENES if named[run] or len(own) <= _NAMED_GENES else 0]])
        level, start, end, first, last = (int(runs[name][run]) for name in ("level", "start", "end", "first", "last"))
        chrom, log2, copies = runs["chrom"][run], float(runs["log2"][run]), float(runs["copy_number"][run])
        if bands is not None and bands[first]:
            place = _band_range(bands[first], bands[last])
        else:
            place = f"{_chromosome(chrom, bands is not None)}:{span_text(start, end)}"
        return Event(place, level, chrom, start, end, log2, copies, genes=names)

    def strongest(kind: Bools, weight: Floats) -> list[Event]:
        return [event(run) for run in numbers[kind][np.argsort(-weight[kind], kind="stable")][:MOST_EVENTS]]

    height = runs["height"] * np.minimum(length / SHORT, 1) * np.where(strong, _HIGH_LEVEL, 1)
    return [strongest(named, height), strongest(strong & ~named, height), strongest(rest, height * length)]


def _is_focal(runs: dict[str, np.ndarray], run: int) -> bool:
    """Tell a short event from a short piece of a long one that small variants interrupt."""
    alike = (runs["chrom"] == runs["chrom"][run]) & (np.abs(runs["log2"] - runs["log2"][run]) < _SAME_LOG2)
    window = runs["start"][run] - FOCAL, runs["end"][run] + FOCAL
    lengths = np.clip(runs["end"], *window) - np.clip(runs["start"], *window)
    return lengths[alike & (runs["level"] == runs["level"][run])].sum() < FOCAL


def _runs(calls: pd.DataFrame) -> tuple[dict[str, np.ndarray], Ints]:
    """Join neighbours that have one call and, unless it is high-level, one copy number. Also return each one's run."""
    level, chrom = _levels(calls), calls["chrom"].to_numpy(object)
    copies = calls["copy_number"].to_numpy(np.float64)
    stepped = (np.abs(np.diff(copies)) > 0) & (np.abs(level[1:]) == 1)
    begins = np.append(True, (np.diff(level) != 0) | (chrom[1:] != chrom[:-1]) | stepped)
    first, run_of = np.flatnonzero(begins), np.cumsum(begins) - 1
    last = np.append(first[1:], len(level)) - 1
    change = np.abs(np.nan_to_num(calls["change"].to_numpy(np.float64)))
    peak = np.lexsort((change, run_of))[last]
    runs = {
        "chrom": chrom[first],
        "level": level[first],
        "first": first,
        "last": last,
        "start": calls["start"].to_numpy()[first],
        "end": calls["end"].to_numpy()[last],
        "height": change[peak],
        "log2": calls["log2"].to_numpy(np.float64)[peak],
        "copy_number": np.where(calls.get("subclonal", False), np.nan, copies)[peak],
    }
    return runs, run_of


def span_text(start: int, end: int) -> str:
    """Write a span in megabases, with as many decimals as tell its ends apart."""
    decimals = 0 if end - start > 2e7 else 1 if end - start > 1e6 else 2
    return "-".join(dict.fromkeys(f"{position / 1e6:.{decimals}f}" for position in (start, end))) + " Mb"


def telling_gene(genes: list[str], level: int, listed: set[str]) -> str | None:
    """Return a region's first listed gene, or else one that is well known for a change in this direction."""
    known = sorted(gene for gene in genes if LANDMARKS.get(gene) == level)
    return next(iter([*(gene for gene in genes if gene in listed), *known]), None)
