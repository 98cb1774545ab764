"""Which normals each sample is measured against."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from cnseg.coverage.bins import COVERAGE_SCALES
from cnseg.coverage.normalizer import Normalizer
from cnseg.coverage.panel import Panel
from cnseg.coverage.samples import Measured, SampleReader
from cnseg.errors import InputError
from cnseg.io.names import checked_name

_log = logging.getLogger("cnseg")


class Pairing:
    """A sample takes its matched normal, or else the given normals or saved panel, or else the sheet's normals."""

    def __init__(self, reader: SampleReader, normalizer: Normalizer, saved: Panel | None) -> None:
        self.reader, self.normalizer, self.saved = reader, normalizer, saved

    def __iter__(self) -> Iterator[tuple[Measured, Panel | None]]:
        samples, found = self.reader.inputs(), False
        if (name := self.reader.options.replicates) is not None:
            parts = [part for sample in samples for part in sample.parts]
            samples = iter([self.reader.measured(checked_name(name, "--replicates"), parts)])
        for one in samples:
            panel = self._pool([self._matched(one.sample.name, one.sample.normal)]) if one.sample.normal else self.given
            if not panel and one.parts[0].scale in COVERAGE_SCALES:
                if one.sample.role == "normal":
                    _log.info("%s serves as a normal, and gets no profile of its own", one.sample.name)
                    continue
                panel = self.listed
            found = True
            yield one, panel
        if not found:
            raise InputError("every sample is a normal. Give a tumour too, or make a panel with --normal.")

    @cached_property
    def given(self) -> Panel | None:
        """The saved panel of normals, or that of the normals which were given as such."""
        return self.saved or self._pool(self.reader.normals())

    @cached_property
    def listed(self) -> Panel | None:
        """The panel of the inputs whose role in the sheet is normal."""
        inputs = self.reader.inputs() if self.reader.lists_normals else ()
        return self._pool(one for one in inputs if one.sample.role == "normal")

    @cached_property
    def _matched_normals(self) -> dict[str, Measured]:
        return self.reader.matched_normals()

    def _matched(self, name: str, cell: str) -> Measured:
        if normal := self._matched_normals.get(cell):
            return normal
        cause = f"the normal of {name!r} is {cell!r}, but no file holds a sample of that name."
        raise InputError(f"{cause} Give it a row with its file, or pass it with --normal.", self.reader.sheet_file)

    def _pool(self, normals: Iterable[Measured]) -> Panel | None:
        sexes = {name: sample.sex for name, sample in self.reader.sheet.items() if sample.sex}
        signals = [
            replace(one, sample=sample.name) for sample, parts in normals for one in self.normalizer.joined(parts)
        ]
        return self.normalizer.pool(signals, sexes) if signals else None
