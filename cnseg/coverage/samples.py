"""The samples and normals that normalize is given, directly or in the sample sheet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cnseg.core.sample import Sample, Sheet
from cnseg.core.signal import Signal
from cnseg.coverage.bins import TRAITS
from cnseg.errors import InputError, UsageError
from cnseg.io.names import Roll, fallback_names, name_of_file
from cnseg.io.sheet import read_sheet
from cnseg.io.signals import read_signals, signals_from_frame
from cnseg.io.text import READS_MAGIC, first_bytes
from cnseg.specs.normalize import NormalizeOptions

File = str | PathLike[str]
Data = File | pd.DataFrame | Iterable[File | pd.DataFrame | Signal]
#: Returns the counts of a BAM or CRAM file, given its name if it has none, and whether that name wins.
CountFile = Callable[[Path, str, bool], Signal]
#: Makes the counter for all the BAM and CRAM files of a run.
MakeCounter = Callable[[list[Path]], CountFile]

_PLACE = ["chrom", "start", "end"]
#: The name of a table's value column, and the scale that it implies.
_VALUE_COLUMNS = {"log2": "log2", "count": "counts", "depth": "depth"}


class Measured(NamedTuple):
    """A sample and its signals. Several are replicates, or runs of one library."""

    sample: Sample
    parts: list[Signal]


class SampleReader:
    """Reads the inputs or the normals, as often as asked. Reads are counted only once."""

    def __init__(
        self,
        data: Data | None,
        normals: Data | None,
        sheet: File | pd.DataFrame | None,
        options: NormalizeOptions,
        make_counter: MakeCounter | None,
    ) -> None:
        self.options, self._unnamed = options, replace(options, sample=())
        self.sheet_file = Path(sheet) if isinstance(sheet, str | PathLike) else None
        self._table = read_sheet(Path(sheet)) if isinstance(sheet, str | PathLike) else sheet
        self.sheet = Sheet(self._table).samples
        self._listed = [(file, name) for name, sample in self.sheet.items() for file in sample.files]
        self._inputs, self._normals = _items(data, options) or self._sheet_files(), _items(normals, self._unnamed)
        self._matched = {sample.normal for sample in self.sheet.values() if sample.normal}
        folder = self.sheet_file.parent if self.sheet_file else Path()
        cells = sorted(self._matched - set(self.sheet))
        self._matched_files = {cell: folder / cell for cell in cells if (folder / cell).is_file()}
        every = (*self._inputs, *self._normals, *self._matched_files.values())
        paths = dict.fromkeys(item for item in every if isinstance(item, Path))
        self._aligned = [path for path in paths if make_counter and first_bytes(path).startswith(READS_MAGIC)]
        if make_counter and self._aligned:
            count = make_counter(self._aligned)
            self._count: CountFile = cache(count) if self._matched or self.lists_normals else count  # read twice

    @property
    def lists_normals(self) -> bool:
        return any(sample.role == "normal" for sample in self.sheet.values())

    def inputs(self) -> Iterator[Measured]:
        if self.options.replicates is None:
            return self._samples(self._inputs, self.options)
        # One by one, since replicates may well share a name.
        return (sample for item in self._inputs for sample in self._samples([item], self._unnamed))

    def normals(self) -> Iterator[Measured]:
        return self._samples(self._normals, self._unnamed)

    def matched_normals(self) -> dict[str, Measured]:
        """Return the sample for each cell of the sheet's `normal` column that names one, or its file."""
        found = {cell: next(self._samples([path], self._unnamed)) for cell, path in self._matched_files.items()}
        by_file = {name_of_file(Path(cell)): cell for cell in sorted(self._matched)}
        for source in (self.normals, self.inputs):
            for one in source() if self._matched - set(found) else ():
                if cell := one.sample.name if one.sample.name in self._matched else by_file.get(one.sample.name):
                    found.setdefault(cell, one)
        return found

    def measured(self, name: str, parts: list[Signal]) -> Measured:
        return Measured(self.sheet.get(name) or Sample(name), parts)

    def _sheet_files(self) -> list[Path | Signal]:
        if not self._listed:
            raise UsageError("no input. Give a file, or a sample sheet with a file column.")
        for file, sample in self._listed:
            if not file.is_file():
                raise InputError(f"the file of {sample!r}, {file}, does not exist.", self.sheet_file)
        return list(dict.fromkeys(file for file, _ in self._listed))

    def _signals(self, items: Sequence[Path | Signal], options: NormalizeOptions) -> Iterator[Signal]:
        yield from (item for item in items if isinstance(item, Signal))
        paths = [item for item in items if isinstance(item, Path)]
        listed = {file.resolve(): sample for file, sample in self._listed}
        named = zip(paths, fallback_names(paths, options.sample) if paths else (), strict=True)
        for aligned, group in groupby(named, key=lambda file: file[0] in self._aligned):
            files = list(group)
            if aligned:
                for path, name in files:
                    own = listed.get(path.resolve())
                    yield self._count(path, own or name, options.rename or own is not None)
            else:
                names = tuple(name for _, name in files) if options.sample else ()
                yield from read_signals([path for path, _ in files], replace(options, sample=names), self._table)

    def _samples(self, items: Sequence[Path | Signal], options: NormalizeOptions) -> Iterator[Measured]:
        """Gather each sample's parts. Where paths mean nothing, a `file` cell stands for the profile of that name."""
        awaited = Counter(sample for _, sample in self._listed)
        owners = {(name_of_file(file), sample) for file, sample in self._listed}
        claims = Counter(name for name, _ in owners)
        known = {name: sample for name, sample in owners if claims[name] == 1 and name not in self.sheet}
        held: defaultdict[str, list[Signal]] = defaultdict(list)
        roll = Roll()
        for signal in self._signals(items, options):
            name = known.get(signal.sample, signal.sample)
            if held and name == signal.sample and name not in held:
                # Files that the sheet named came one after another, though targets and antitargets came as one.
                done = [other for other, parts in held.items() if parts[-1].sample == other]
                yield from (self.measured(other, held.pop(other)) for other in done)
            if name not in held:
                roll.add(name, signal.source)
            held[name].append(signal)
            if len(held[name]) >= awaited[name]:
                yield self.measured(name, held.pop(name))
        yield from (self.measured(name, parts) for name, parts in held.items())


def _items(data: Data | None, options: NormalizeOptions) -> list[Path | Signal]:
    """Return the files, which are read when needed, and the samples of the tables."""
    items: list[Path | Signal] = []
    for item in [data] if isinstance(data, str | PathLike | pd.DataFrame) else data or ():
        if not isinstance(item, pd.DataFrame):
            items.append(item if isinstance(item, Signal) else Path(item))
        elif all(name in item for name in _PLACE) and any(name in item for name in _VALUE_COLUMNS):
            items += long_signals(item, "the table", options.scale)
        else:
            items += signals_from_frame(item, options)
    return items


def long_signals(table: pd.DataFrame, source: str, scale: str | None = None) -> list[Signal]:
    """Return the samples of a table with a `log2`, `count` or `depth` column, such as `count_reads` gives."""
    column = next(name for name in _VALUE_COLUMNS if name in table)
    if table[_PLACE].isna().any(axis=None) or not ((table["start"] >= 0) & (table["end"] > table["start"])).all():
        raise InputError("every row needs a chromosome, a start of 0 or more, and an end after the start.", source)
    if not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"the {column} column must hold numbers.", source)
    bins = table.filter([*_PLACE, "weight", "class", *TRAITS]).assign(value=table[column])
    samples = bins.groupby(table.get("sample", np.full(len(table), "sample")), sort=False)
    return [Signal(str(name), rows, scale or _VALUE_COLUMNS[column], source) for name, rows in samples]
