"""normalize: log2 ratios, counts or depths to a probe table."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from cnseg.core.genome import CENTRING_CHROMOSOMES, Genome
from cnseg.core.workers import ordered_map
from cnseg.coverage.bins import COVERAGE_SCALES
from cnseg.coverage.dropouts import FLOOR
from cnseg.coverage.normalizer import Normalizer
from cnseg.coverage.pairing import Pairing
from cnseg.coverage.panel import Panel
from cnseg.coverage.panel_file import read_panel
from cnseg.coverage.samples import Data, File, MakeCounter, Measured, SampleReader
from cnseg.errors import UsageError
from cnseg.io.bed import read_bed
from cnseg.io.signals import read_track
from cnseg.specs.normalize import NormalizeOptions

_log = logging.getLogger("cnseg")
Table = File | pd.DataFrame


def normalize(
    data: Data | None = None,
    options: NormalizeOptions | None = None,
    *,
    normals: Data | Panel | None = None,
    panel: File | Panel | None = None,
    sheet: Table | None = None,
    gc: Table | None = None,
    mappability: Table | None = None,
    exclude: Table | Sequence[File] | None = None,
    fasta: File | None = None,
) -> pd.DataFrame:
    """Return the probe table of one sample or many. Each input is a file or a table.

    `data` and `normals` are wide (`chromosome position SAMPLE...` or `chromosome start end SAMPLE...`), or long:
    `chrom start end`, one of `log2`, `count` and `depth`, and any of `sample weight class gc mappability`.
    The `sheet` pairs samples with normals, and names the files if there is no `data`. `panel` is a saved panel of
    normals. The tracks are `chrom start end value`, and `exclude` is `chrom start end`.
    """
    if isinstance(normals, Panel):
        normals, panel = None, normals
    job = Normalization(data, options or NormalizeOptions(), normals, panel, sheet, gc, mappability, exclude, fasta)
    tables = job.tables(job.options.threads)
    return pd.concat(tables, ignore_index=True).astype({"sample": "category", "chrom": "category"})


@dataclass
class Normalization:
    """`normalize`, one sample at a time. With `make_counter`, inputs may be BAM and CRAM files."""

    data: Data | None
    options: NormalizeOptions
    normals: Data | None = None
    panel: File | Panel | None = None
    sheet: Table | None = None
    gc: Table | None = None
    mappability: Table | None = None
    exclude: Table | Sequence[File] | None = None
    fasta: File | None = None
    make_counter: MakeCounter | None = None

    def tables(self, threads: int = 1) -> Iterator[pd.DataFrame]:
        """Yield each sample's probe table."""
        sample = self._pairing.normalizer.sample
        return ordered_map(lambda task: sample(task[0].sample.name, task[0].parts, task[1]), self._tasks(), threads)

    def panel_of_normals(self) -> Panel | None:
        """Return the panel of the normals that were given, or else of the sheet's."""
        return self._pairing.given or self._pairing.listed

    def notes(self) -> list[str]:
        """Return what the head of the probe table says was done."""
        centred = (
            f"the median of the autosomes is 0 in counts, and in ratios of {CENTRING_CHROMOSOMES} autosomes or more"
        )
        steps = {
            "divided by normals": self.normals is not None or self.panel is not None,
            "corrected by a GC track": self.gc is not None,
            "masked by a mappability track": self.mappability is not None,
            "replicates are combined": self.options.replicates,
            "ratios keep the input's zero, and counts are centred" if self.options.no_centring else centred: True,
            f"log2 stops at {FLOOR:g}, where runs without coverage lie; lone bins without coverage are NA": True,
        }
        return [step for step, done in steps.items() if done]

    @cached_property
    def _pairing(self) -> Pairing:
        if self.normals is not None and self.panel is not None:
            raise UsageError("give --normal or --panel, not both. To add a normal to a panel, save the panel anew.")
        reader = SampleReader(self.data, self.normals, self.sheet, self.options, self.make_counter)
        tracks = {
            name: read_track(Path(track), name) if isinstance(track, str | PathLike) else track
            for name, track in {"gc": self.gc, "mappability": self.mappability}.items()
        }
        exclude = [self.exclude] if isinstance(self.exclude, str | PathLike) else self.exclude
        if exclude is not None and not isinstance(exclude, pd.DataFrame):
            exclude = pd.concat(read_bed(Path(path)) for path in exclude)
        panel = self.panel
        if isinstance(panel, str | PathLike):
            panel = read_panel(Path(panel), Genome.of(self.options.genome))
        return Pairing(reader, Normalizer(self.options, tracks, exclude, self.fasta and Path(self.fasta)), panel)

    def _tasks(self) -> Iterator[tuple[Measured, Panel | None]]:
        warned = False
        for one, panel in self._pairing:
            bins = one.parts[0].bins
            if not panel and not warned and (warned := one.parts[0].scale in COVERAGE_SCALES):
                if "class" in bins and (bins["class"] == "off").any():
                    _log.warning("without a normal, unequal capture stays in the ratios; give --normal or --panel")
                elif self.gc is None and not self.fasta and not bins.filter(["gc"]).notna().any(axis=None):
                    _log.warning("without a normal or GC content, bias stays; give --normal, --gc or --fasta")
            yield one, panel
