"""The samples that normalize is given, whether on the command line or in the sample sheet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cnseg.core.signal import Signal
from cnseg.coverage.normalize import long_signals
from cnseg.errors import InputError, UsageError
from cnseg.io.names import Roll, fallback_names, name_of_file
from cnseg.io.sheet import read_sheet
from cnseg.io.signals import read_signals
from cnseg.io.text import READS_MAGIC, first_bytes
from cnseg.specs.count_reads import CountOptions, CountSources
from cnseg.specs.normalize import NormalizeOptions, NormalizeSources

#: Returns the counts of a BAM or CRAM file, given its name if it has none, and whether that name wins.
CountFile = Callable[[Path, str, bool], Signal]


class Sample(NamedTuple):
    """Several parts are replicates, or runs of one library."""

    name: str
    parts: list[Signal]


class SampleReader:
    """Reads the inputs or the normals, as often as asked. Reads are counted only once."""

    def __init__(
        self,
        inputs: Sequence[Path],
        sources: NormalizeSources,
        options: NormalizeOptions,
        counted: Callable[[pd.DataFrame], None] | None,
    ) -> None:
        self.sources, self.options = sources, options
        self.sheet = read_sheet(sources.samples) if sources.samples else None
        rows = [] if self.sheet is None else self.sheet.dropna(subset="file")[["file", "sample"]].to_numpy().tolist()
        self._listed = [(Path(file), sample) for file, sample in rows]
        self.paths = list(inputs) or self._sheet_files()
        self._normal_files = self._files_in_normal_column()
        every = dict.fromkeys((*self.paths, *sources.normal, *self._normal_files.values()))
        self._aligned = [path for path in every if first_bytes(path).startswith(READS_MAGIC)]
        self._count: CountFile | None = None
        if self._aligned and isinstance(sources, CountSources) and isinstance(options, CountOptions):
            self._count = _file_counter(self._aligned, sources, options, counted)
            if self.stated("normal") or "normal" in self.stated("role").values():  # the inputs are then read twice
                self._count = cache(self._count)

    def stated(self, column: str) -> dict[str, str]:
        """Return what the sheet says in one column, by sample."""
        return {} if self.sheet is None else dict(self.sheet[["sample", column]].dropna().to_numpy().tolist())

    def inputs(self) -> Iterator[Sample]:
        if self.options.replicates is None:
            return self._samples(self.paths, self.options)
        unnamed = replace(self.options, sample=())  # file by file, since replicates may well share a name
        return (sample for path in self.paths for sample in self._samples([path], unnamed))

    def normals(self) -> Iterator[Sample]:
        return self._samples(self.sources.normal, replace(self.options, sample=()))

    def named_normals(self) -> dict[str, Sample]:
        """Return the sample for each cell of the sheet's `normal` column that names one, or its file."""
        cells, unnamed = set(self.stated("normal").values()), replace(self.options, sample=())
        found = {cell: next(self._samples([path], unnamed)) for cell, path in self._normal_files.items()}
        by_file = {name_of_file(Path(cell)): cell for cell in sorted(cells)}
        for source in (self.normals, self.inputs):
            for sample in source() if cells - set(found) else ():
                if cell := sample.name if sample.name in cells else by_file.get(sample.name):
                    found.setdefault(cell, sample)
        return found

    def _files_in_normal_column(self) -> dict[str, Path]:
        cells = sorted(set(self.stated("normal").values()) - set(self.stated("role")))
        paths = {cell: self.sources.samples.parent / cell for cell in cells} if self.sources.samples else {}
        return {cell: path for cell, path in paths.items() if path.is_file()}

    def _sheet_files(self) -> list[Path]:
        if not self._listed:
            raise UsageError("no input. Give a file, or a sample sheet with a file column.")
        for file, sample in self._listed:
            if not file.is_file():
                raise InputError(f"the file of {sample!r}, {file}, does not exist.", self.sources.samples)
        return list(dict.fromkeys(file for file, _ in self._listed))

    def _signals(self, paths: Sequence[Path], options: NormalizeOptions) -> Iterator[Signal]:
        listed = {file.resolve(): sample for file, sample in self._listed}
        named = zip(paths, fallback_names(paths, options.sample), strict=True)
        for aligned, group in groupby(named, key=lambda file: file[0] in self._aligned):
            files = list(group)
            if aligned and self._count:
                for path, name in files:
                    yield self._count(
                        path, listed.get(path.resolve(), name), options.rename or path.resolve() in listed
                    )
            else:
                names = tuple(name for _, name in files) if options.sample else ()
                yield from read_signals([path for path, _ in files], replace(options, sample=names), self.sheet)

    def _samples(self, paths: Sequence[Path], options: NormalizeOptions) -> Iterator[Sample]:
        """Gather each sample's parts. Where paths mean nothing, a `file` cell stands for the profile of that name."""
        awaited = Counter(sample for _, sample in self._listed)
        owners = {(name_of_file(file), sample) for file, sample in self._listed}
        claims = Counter(name for name, _ in owners)
        known = {name: sample for name, sample in owners if claims[name] == 1}
        known |= {sample: sample for sample in self.stated("role")}
        held: defaultdict[str, list[Signal]] = defaultdict(list)
        roll = Roll()
        for signal in self._signals(paths, options):
            name = known.get(signal.sample, signal.sample)
            if held and name == signal.sample and name not in held:
                # Files that the sheet named came one after another, though targets and antitargets came as one.
                done = [other for other, parts in held.items() if parts[-1].sample == other]
                yield from (Sample(other, held.pop(other)) for other in done)
            if name not in held:
                roll.add(name, signal.source)
            held[name].append(signal)
            if len(held[name]) >= awaited[name]:
                yield Sample(name, held.pop(name))
        yield from map(Sample._make, held.items())


def _file_counter(
    paths: Sequence[Path], sources: CountSources, options: CountOptions, counted: Callable[[pd.DataFrame], None] | None
) -> CountFile:
    from cnseg.commands.count_reads import indexes, load_counter
    from cnseg.coverage.count_reads import sample_name

    counter, index = load_counter(sources, options), indexes(paths, sources)

    def count(path: Path, fallback: str, rename: bool) -> Signal:
        table = counter.count(path, sample_name(path, fallback, rename), index.get(path))
        if counted:
            counted(table)
        return long_signals(table, str(path))[0]

    return count
