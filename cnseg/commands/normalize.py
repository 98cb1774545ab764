"""cnseg normalize, and the probe tables that `cnseg run` starts from."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from cnseg.commands.normalize_inputs import Sample, SampleReader
from cnseg.core.genome import CENTRING_CHROMOSOMES
from cnseg.core.signal import Signal
from cnseg.core.workers import ordered_map, progress
from cnseg.coverage.bins import COVERAGE_SCALES
from cnseg.coverage.dropouts import FLOOR
from cnseg.coverage.normalize import Normalizer
from cnseg.coverage.panel import Panel
from cnseg.coverage.panel_file import read_panel, write_panel
from cnseg.errors import InputError, UsageError
from cnseg.io.bed import read_bed
from cnseg.io.names import checked_name
from cnseg.io.probes import ProbeWriter
from cnseg.io.signals import read_track
from cnseg.specs.normalize import NormalizeFiles, NormalizeOptions, NormalizeSources

_log = logging.getLogger("cnseg")


def main(files: NormalizeFiles, options: NormalizeOptions) -> None:
    """Write the probe table. A panel made without any sample is tried on its own normals, which shows a bad one."""
    only_normals = files.save_panel and not files.inputs and not files.samples
    job = _Normalization(files.normal if only_normals else files.inputs, files, options)
    if files.save_panel:
        if not (panel := job.given_panel or job.sheet_panel):
            raise UsageError("--save-panel needs normals: give --normal, or a sample sheet with the role normal.")
        write_panel(panel, files.save_panel)
    with ProbeWriter(files.output, notes(files, options)) as writer:
        for table in progress(job.tables(options.threads)):
            writer.write(table)


def probe_tables(
    inputs: Sequence[Path],
    sources: NormalizeSources,
    options: NormalizeOptions,
    counted: Callable[[pd.DataFrame], None] | None = None,
) -> Iterator[pd.DataFrame]:
    """Yield one sample's probe table at a time. Without `inputs`, the sample sheet's files are read.

    If `sources` and `options` are also those of count-reads, BAM and CRAM files are counted, and shown to `counted`.
    """
    return _Normalization(inputs, sources, options, counted).tables(threads=1)  # the later stages have the workers


def notes(sources: NormalizeSources, options: NormalizeOptions) -> list[str]:
    """Return what the head of the probe table says was done."""
    centred = f"the median of the autosomes is 0 in counts, and in ratios of {CENTRING_CHROMOSOMES} autosomes or more"
    steps = {
        "divided by normals": sources.normal or sources.panel,
        "corrected by a GC track": sources.gc,
        "masked by a mappability track": sources.mappability,
        "replicates are combined": options.replicates,
        "ratios keep the input's zero, and counts are centred" if options.no_centring else centred: True,
        f"log2 stops at {FLOOR:g}, where runs without coverage lie; lone bins without coverage are NA": True,
    }
    return [step for step, done in steps.items() if done]


class _Normalization:
    """Gives each sample its normal: its own in the sheet, else --normal or --panel, else the sheet's normals."""

    def __init__(
        self,
        inputs: Sequence[Path],
        sources: NormalizeSources,
        options: NormalizeOptions,
        counted: Callable[[pd.DataFrame], None] | None = None,
    ) -> None:
        if sources.normal and sources.panel:
            raise UsageError("give --normal or --panel, not both. To add a normal to a panel, save the panel anew.")
        self.sources, self.options = sources, options
        self.reader = SampleReader(inputs, sources, options, counted)
        paths = {"gc": sources.gc, "mappability": sources.mappability}
        tracks = {name: read_track(path, name) for name, path in paths.items() if path}
        exclude = pd.concat(map(read_bed, sources.exclude)) if sources.exclude else None
        self.normalizer = Normalizer(options, tracks, exclude, sources.fasta)
        self.own_normal, self.sexes, self.roles = (self.reader.stated(name) for name in ("normal", "sex", "role"))

    def tables(self, threads: int) -> Iterator[pd.DataFrame]:
        return ordered_map(lambda task: self.normalizer.sample(*task), self._tasks(), threads)

    def _tasks(self) -> Iterator[tuple[str, Sequence[Signal], Panel | None]]:
        samples, found, warned = self.reader.inputs(), False, False
        if self.options.replicates is not None:
            name = checked_name(self.options.replicates, "--replicates")
            samples = iter([Sample(name, [part for sample in samples for part in sample.parts])])
        for name, parts in samples:
            is_coverage = parts[0].scale in COVERAGE_SCALES
            panel = self._pool([self._normal_of(name)]) if name in self.own_normal else self.given_panel
            if not panel and is_coverage:
                if self._is_normal(name):
                    _log.info("%s serves as a normal, and gets no profile of its own", name)
                    continue
                if not (panel := self.sheet_panel) and not warned:
                    warned = self._warn_of_bias(parts[0])
            found = True
            yield name, parts, panel
        if not found:
            raise InputError("every sample is a normal. Give a tumour too, or make a panel with --normal.")

    def _warn_of_bias(self, signal: Signal) -> bool:
        if "class" in signal.bins and (signal.bins["class"] == "off").any():
            _log.warning("without a normal, the baits' unequal capture stays in the ratios; give --normal or --panel")
        elif not (self.sources.gc or self.sources.fasta or signal.bins.filter(["gc"]).notna().any(axis=None)):
            _log.warning("without a normal or GC content, bias stays in the ratios; give --normal, --gc or --fasta")
        return True

    def _is_normal(self, name: str) -> bool:
        return self.roles.get(name) == "normal"

    @cached_property
    def given_panel(self) -> Panel | None:
        if self.sources.panel:
            return read_panel(self.sources.panel, self.normalizer.genome)
        return self._pool(self.reader.normals()) if self.sources.normal else None

    @cached_property
    def sheet_panel(self) -> Panel | None:
        if "normal" not in self.roles.values():
            return None
        normals = [sample for sample in self.reader.inputs() if self._is_normal(sample.name)]
        return self._pool(normals) if normals else None

    @cached_property
    def _named_normals(self) -> dict[str, Sample]:
        return self.reader.named_normals()

    def _normal_of(self, name: str) -> Sample:
        if normal := self._named_normals.get(self.own_normal[name]):
            return normal
        cause = f"the normal of {name!r} is {self.own_normal[name]!r}, but no file holds a sample of that name."
        raise InputError(f"{cause} Give it a row with its file, or pass it with --normal.", self.sources.samples)

    def _pool(self, normals: Iterator[Sample] | Sequence[Sample]) -> Panel:
        joined = (replace(one, sample=name) for name, parts in normals for one in self.normalizer.joined(parts))
        return self.normalizer.pool(joined, self.sexes)
