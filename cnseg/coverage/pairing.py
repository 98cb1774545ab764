"""Which normals each sample is measured against."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from cnseg.core.sample import Sample
from cnseg.coverage.bins import COVERAGE_SCALES
from cnseg.coverage.normalizer import Normalizer
from cnseg.coverage.panel import Panel
from cnseg.coverage.samples import Measured, SampleReader
from cnseg.errors import InputError, UsageError
from cnseg.io.names import checked_name

_log = logging.getLogger("cnseg")


class Paired(NamedTuple):
    measured: Measured
    panel: Panel | None
    matched: Measured | None


class Pairing:
    """Yields each sample that gets a profile, with its panel of normals and its matched normal.

    The matched normal is the one that the sheet names, or the one in the sample's own file, or a single given normal.
    The panel is the `saved` one, or the given normals, or for counts with neither nor a match, the sheet's normals.
    """

    def __init__(self, reader: SampleReader, normalizer: Normalizer, saved: Panel | None) -> None:
        self.reader, self.normalizer, self.saved = reader, normalizer, saved

    def __iter__(self) -> Iterator[Paired]:
        samples, found = self.reader.inputs(), False
        if (name := self.reader.options.replicates) is not None:
            parts = [part for sample in samples for part in sample.parts]
            samples = iter([self.reader.measured(checked_name(name, "--replicates"), parts)])
        for one in samples:
            panel, matched = self.given, self._matched(one)
            if not (panel or matched) and one.parts[0].scale in COVERAGE_SCALES:
                if one.sample.role == "normal":
                    _log.info("%s serves as a normal, and gets no profile of its own", one.sample.name)
                    continue
                panel = self.listed
            found = True
            yield Paired(one, panel, matched)
        if not found:
            raise InputError("every sample is a normal. Give a tumour too, or make a panel with --normal.")

    @cached_property
    def given(self) -> Panel | None:
        """The saved panel of normals, or that of the normals which were given as such."""
        return self.saved or self.normalizer.pool(self.reader.normals())

    @cached_property
    def listed(self) -> Panel | None:
        """The panel of the inputs whose role in the sheet is normal."""
        inputs = self.reader.inputs() if self.reader.lists_normals else ()
        return self.normalizer.pool(one for one in inputs if one.sample.role == "normal")

    def _matched(self, one: Measured) -> Measured | None:
        name, cell = one.sample.name, one.sample.normal
        if cell and cell not in self._named:
            cause = f"the normal of {name!r} is {cell!r}, but no file holds a sample of that name."
            raise InputError(f"{cause} Give it a row with its file, or pass it with --normal.", self.reader.sheet_file)
        if cell:
            return self._named[cell]
        if all(part.normal is not None for part in one.parts):
            parts = [
                replace(part, bins=part.bins.assign(value=part.normal), normal=None, alleles=None) for part in one.parts
            ]
            return Measured(Sample(f"of {name}", sex=one.sample.sex), parts)
        return None if one.sample.role == "normal" else self._only_normal

    @cached_property
    def _named(self) -> dict[str, Measured]:
        return self.reader.matched_normals()

    @cached_property
    def _only_normal(self) -> Measured | None:
        """The one normal that was given beside a saved panel, and that the sheet gives to no sample."""
        named = {normal.sample.name for normal in self._named.values()} if self.saved else set()
        normals = [one for one in (self.reader.normals() if self.saved else ()) if one.sample.name not in named]
        if len(normals) > 1:
            advice = "Name each sample's in the sheet's normal column, or save the panel anew with these in it."
            raise UsageError(f"beside --panel, --normal is the matched normal, but {len(normals)} are given. {advice}")
        return normals[0] if normals else None
