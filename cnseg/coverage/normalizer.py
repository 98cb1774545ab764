"""One sample's signals and its normals to its probe table."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cnseg.core.arrays import rounded
from cnseg.core.genome import Genome, check_coordinates
from cnseg.core.grid import Grid
from cnseg.core.schemas.probes import PROBE_CLASSES
from cnseg.core.signal import Signal
from cnseg.core.stats import median
from cnseg.coverage.annotation import Annotation, Track, remembered, table_track
from cnseg.coverage.bins import COVERAGE_SCALES, Bins, added
from cnseg.coverage.panel import Panel, pool
from cnseg.coverage.ratios import Ratios, to_ratios
from cnseg.coverage.replicates import averaged, opposed
from cnseg.coverage.sequence import genome_gc
from cnseg.errors import InputError
from cnseg.io.fasta import read_fasta
from cnseg.specs.normalize import NormalizeOptions

_CLASSES = pd.CategoricalDtype(list(PROBE_CLASSES))
_LEAST_WEIGHT = 1e-4
#: Below this typical count, the bins of a loss are often empty.
_FEW_READS = 10
_log = logging.getLogger("cnseg")


class Normalizer:
    """What the samples of one run share. `sample` may be called from several threads."""

    def __init__(
        self,
        options: NormalizeOptions,
        tracks: Mapping[str, pd.DataFrame | None],
        exclude: pd.DataFrame | None = None,
        fasta: Path | None = None,
    ) -> None:
        self.options, self.genome = options, Genome.of(options.genome)
        self.annotation = Annotation(
            {name: self._track(name, track) for name, track in tracks.items() if track is not None},
            excluded=None if exclude is None else self._grid(exclude),
            sequence_gc=remembered(lambda grid: genome_gc(read_fasta(Path(fasta)), grid, str(fasta)))
            if fasta
            else None,
        )
        if options.genome:
            self.annotation = replace(
                self.annotation, gaps=self._grid(self.genome.gaps), par=self._grid(self.genome.par)
            )

    def pool(self, normals: Iterable[Signal], sexes: Mapping[str, str] | None = None) -> Panel:
        """Pool one or more normals. Their sex is inferred unless `sexes` has their name."""
        return pool([self._bins(normal) for normal in normals], sexes or {}, self.annotation.par)

    def sample(self, name: str, parts: Sequence[Signal], panel: Panel | None) -> pd.DataFrame:
        """Return one sample's probe table. Several `parts` are replicate arrays, or counts that add up."""
        ratios = [self._ratios(signal, panel) for signal in self.joined(parts)]
        for part, other in zip(parts[1:], ratios[1:], strict=False):
            if opposed(ratios[0], other):
                cause = f"the gains of one replicate of {name} are another's losses. After a dye swap, change its sign."
                raise InputError(cause, part.source)
        return _probe_table(name, averaged(ratios) if len(ratios) > 1 else ratios[0])

    def joined(self, parts: Sequence[Signal]) -> Sequence[Signal]:
        """Add up one sample's counts or depths. Ratios stay apart until each is normalized."""
        if len(parts) > 1 and any(part.scale in COVERAGE_SCALES for part in parts):
            return [added(parts, self.genome)]
        return parts

    def _grid(self, table: pd.DataFrame) -> Grid:
        return Grid.sort(table, self.genome)[0]

    def _track(self, name: str, track: pd.DataFrame) -> Track:
        return table_track(check_coordinates(track, self.options.genome, f"the {name} track"), name, self.genome)

    def _bins(self, signal: Signal) -> Bins:
        checked = replace(signal, bins=check_coordinates(signal.bins, self.options.genome, signal.source))
        return self.annotation.apply(Bins.from_signal(checked, self.genome))

    def _ratios(self, signal: Signal, panel: Panel | None) -> Ratios:
        options = self.options
        bins, centre = self._bins(signal), not options.no_centring
        if bins.is_coverage and (reads := median(bins.reads[~bins.off])) < _FEW_READS:
            _log.warning("%s has about %d reads a bin, too few to measure losses; use larger bins", bins.sample, reads)
        return to_ratios(bins, panel, self.annotation.gaps, options.min_mappability, centre)


def _probe_table(name: str, ratios: Ratios) -> pd.DataFrame:
    columns = {
        "sample": pd.Categorical.from_codes(np.zeros(len(ratios.grid), np.int8), pd.Index([name]), validate=False),
        **ratios.grid.table(),
        "log2": rounded(ratios.log2),
        "weight": rounded(np.where(ratios.weight > 0, np.maximum(ratios.weight, _LEAST_WEIGHT), 0)),
        "class": pd.Categorical.from_codes(ratios.kind, dtype=_CLASSES, validate=False),
    }
    return pd.DataFrame(columns, copy=False)
