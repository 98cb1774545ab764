"""Signals from files: their names, and the joining of a sample's parts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cnseg.core.genome import Genome
from cnseg.core.signal import Signal
from cnseg.errors import InputError
from cnseg.io.columns import open_table
from cnseg.io.names import Roll, checked_name, fallback_names, one_spelling
from cnseg.io.probes import is_probe_table
from cnseg.io.signals.bins import read_bins
from cnseg.io.signals.layout import Layout, find_layout, track_name
from cnseg.io.signals.scales import with_scale
from cnseg.io.signals.wig import read_wig, wig_preamble
from cnseg.io.sources import Item, Source, items, origin
from cnseg.io.table import stacked
from cnseg.specs.reading import ReadingOptions


@dataclass(frozen=True)
class _Source:
    """A file whose top has been read. `layout` is None for a WIG. `names` is empty if a column holds them."""

    item: Item
    path: Path
    layout: Layout | None
    names: list[str]
    imposed: str | None


def _source(item: Item, fallback: str, imposed: str | None, options: ReadingOptions) -> _Source:
    path = origin(item)
    if (preamble := wig_preamble(item)) is not None:
        return _Source(item, path, None, [checked_name(imposed or track_name(preamble) or fallback, path)], imposed)
    table = open_table(item, options)
    is_probe_table(table.preamble, path)
    layout, roll = find_layout(table, options), Roll()
    own = [] if "sample" in layout.columns else list(layout.values.values())
    names = [imposed] if imposed and len(own) == 1 else [name or fallback for name in own]
    return _Source(item, path, layout, [roll.add(name, path, table.header_line) for name in names], imposed)


def _signals(source: _Source, options: ReadingOptions) -> Iterator[Signal]:
    path, layout = source.path, source.layout
    if layout is None:
        bins = read_wig(path, Genome.of(options.genome))
        yield with_scale(Signal(source.names[0], bins, "track", str(path), padded=True), options.scale)
        return
    table = open_table(source.item, options)
    names, scale = (
        dict(zip(layout.values, source.names, strict=False)),
        layout.scale or ("" if table.header else "track"),
    )
    for samples, sample, at, bins in read_bins(table, layout, options.genome):
        name = names[at] if sample is None else source.imposed if source.imposed and samples == 1 else sample
        yield with_scale(Signal(name, bins, scale, str(path)), options.scale)


def _is_off_target(signal: Signal) -> bool:
    return "class" in signal.bins and bool((signal.bins["class"] == "off").all())


def _has_off_target(signal: Signal) -> bool:
    return "class" in signal.bins and bool((signal.bins["class"] == "off").any())


def _joined(target: Signal, antitarget: Signal, genome: Genome) -> Signal:
    if target.scale != antitarget.scale:
        cause = (
            f"it holds {antitarget.scale}, but the targets of {target.sample!r} in {target.source} hold {target.scale}."
        )
        raise InputError(cause, antitarget.source)
    on = pd.Categorical.from_codes(np.zeros(len(target.bins), np.int8), dtype=antitarget.bins["class"].dtype)  # type: ignore
    parts = [target.bins if "class" in target.bins else target.bins.assign(**{"class": on}), antitarget.bins]
    shared = [name for name in parts[0].columns if name in parts[1]]
    bins = stacked([part[shared] for part in parts]).reset_index(drop=True)
    bins["chrom"] = one_spelling(pd.Categorical(bins["chrom"]), genome)
    return replace(target, bins=bins, source=f"{target.source} and {antitarget.source}")


def _merged(parts: list[Signal], genome: Genome) -> list[Signal]:
    """Join a sample's target and antitarget files. Any other files of one name stay apart."""
    targets = [part for part in parts if not _has_off_target(part)]
    antitargets = [part for part in parts if _is_off_target(part)]
    if len(targets) == len(antitargets) == len(parts) / 2:
        return [_joined(*pair, genome) for pair in zip(targets, antitargets, strict=True)]
    return parts


def _together(sources: list[_Source]) -> list[_Source]:
    """Put the files of one sample next to each other, so that its parts need not wait in memory."""
    places: dict[object, int] = {}
    return sorted(sources, key=lambda source: places.setdefault(tuple(source.names) or id(source), len(places)))


def _whole_samples(sources: list[_Source], options: ReadingOptions) -> Iterator[list[Signal]]:
    awaited = Counter(name for source in sources for name in source.names)
    held: defaultdict[str, list[Signal]] = defaultdict(list)
    for source in _together(sources):
        is_empty = True
        for signal in _signals(source, options):
            is_empty = False
            held[signal.sample].append(signal)
            awaited[signal.sample] -= bool(source.names)
            if awaited[signal.sample] <= 0:
                yield _merged(held.pop(signal.sample), Genome.of(options.genome))
        if is_empty:  # CNVkit writes an antitarget file without rows for amplicon data
            name = source.names[0] if len(source.names) == 1 else None
            if name is None or (awaited[name] == 1 and name not in held):
                raise InputError("the table has no rows with a position.", source.path)
            awaited[name] -= 1
            if not awaited[name]:
                yield _merged(held.pop(name), Genome.of(options.genome))


def _sheet_names(paths: Sequence[Item], sheet: pd.DataFrame | None) -> list[str | None]:
    """Return the sample of each file that the sheet gives to exactly one."""
    if sheet is None:
        return [None] * len(paths)
    listed = sheet.dropna(subset="file").drop_duplicates("file", keep=False)
    names = {Path(file).resolve(): name for file, name in zip(listed["file"], listed["sample"], strict=True)}
    return [names.get(origin(path).resolve()) for path in paths]


def read_signals(
    source: Source | Iterable[Signal], options: ReadingOptions | None = None, sheet: pd.DataFrame | None = None
) -> Iterator[Signal]:
    """Yield one sample at a time. Every file's header is checked before the first is read.

    A sheet names the sample of each one-sample file that it lists. Where it gives a sample several files that are not
    its targets and antitargets, they are replicates, and come one after another under the same name.
    """
    options, paths, roll = options or ReadingOptions(), list(items(source)), Roll()  # type: ignore[arg-type]
    if signals := [item for item in paths if isinstance(item, Signal)]:
        yield from signals
        return
    named = zip(paths, fallback_names(paths, options.sample), _sheet_names(paths, sheet), strict=True)
    sources = [
        _source(path, name, listed or (name if options.rename else None), options) for path, name, listed in named
    ]
    replicated = set() if sheet is None else set(sheet["sample"][sheet["sample"].duplicated()])
    for signals in _whole_samples(sources, options):
        for signal in signals[:1] if signals[0].sample in replicated else signals:
            roll.add(signal.sample, signal.source)
        yield from signals
