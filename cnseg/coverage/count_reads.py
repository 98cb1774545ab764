"""count-reads: BAM or CRAM to counts in bins."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from cnseg.core.arrays import Bools, Floats, Ints, rounded
from cnseg.core.genome import Genome, chromosome_key
from cnseg.core.grid import Grid
from cnseg.coverage.binning import capture_bins, fixed_bins
from cnseg.coverage.sequence import genome_gc
from cnseg.errors import InputError, UsageError
from cnseg.io import reads
from cnseg.io.fasta import read_fasta
from cnseg.io.limits import MAX_ROWS
from cnseg.io.names import Roll, checked_name, fallback_names
from cnseg.specs.count_reads import CountOptions

#: A bin's mappability starts from this many good reads, so that a few strays in a deep loss do not mark it unmappable.
_PRIOR_READS = 20
_log = logging.getLogger("cnseg")


def count_reads(
    paths: Sequence[Path] | Path,
    options: CountOptions | None = None,
    *,
    targets: pd.DataFrame | None = None,
    fasta: Path | None = None,
) -> pd.DataFrame:
    """Return the counts (`COUNTS`) of one file or several. `targets` has `chrom start end`."""
    files = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    counter = Counter(options or CountOptions(), targets, fasta)
    tables = [counter.count(path, name) for path, name in zip(files, sample_names(files, counter.options), strict=True)]
    return pd.concat(tables, ignore_index=True)


def sample_names(paths: Sequence[Path], options: CountOptions) -> list[str]:
    """Return each file's sample, before any is counted."""
    roll, names = Roll(), fallback_names(paths, options.sample)
    return [roll.add(sample_name(path, name, options.rename), path) for path, name in zip(paths, names, strict=True)]


def sample_name(path: Path, fallback: str, rename: bool) -> str:
    """Return the sample of a file's read groups, or else `fallback`."""
    samples = reads.read_header(path).samples
    if len(samples) > 1 and not rename:
        cause = f"the read groups name {len(samples)} samples ({', '.join(samples[:3])})."
        raise InputError(f"{cause} Split the file with samtools split, or count them as one with --rename.", path)
    return checked_name(fallback if rename or not samples else samples[0], path)


@dataclass(frozen=True)
class _Layout:
    """The bins for one header; `grid.codes` are the file's own contig numbers."""

    lengths: list[tuple[str, int]]
    grid: Grid
    target: Bools
    gc: Floats


class Counter:
    """Counts files one after another. Those with the same header share their bins and GC content."""

    def __init__(self, options: CountOptions, targets: pd.DataFrame | None = None, fasta: Path | None = None) -> None:
        self.options, self.targets, self.fasta = options, targets, fasta
        self._layout: _Layout | None = None

    def count(self, path: Path, sample: str, index: Path | None = None) -> pd.DataFrame:
        """Return one file's counts."""
        header = reads.read_header(path)
        if not self._layout or self._layout.lengths != list(header.lengths.items()):
            self._layout = self._lay_out(header.lengths, path)
        grid, target, options = self._layout.grid, self._layout.target, self.options
        offset = grid.codes * reads.CONTIG_STEP
        job = reads.Job(path, index, offset + grid.start, offset + grid.end, target, _wanted(options), options.min_mapq)
        poor, good = reads.count(job, header, options.threads)
        if not good.any():
            _log.warning("no read of %s lies in a bin and passes the filters; see --min-mapq", path)
        columns = {
            "sample": pd.Categorical.from_codes(np.zeros(len(grid), np.int8), pd.Index([sample])),
            **grid.table(),
            "count": good,
            "class": pd.Categorical.from_codes((~target & target.any()).astype(np.int8), pd.Index(["on", "off"])),
            "gc": self._layout.gc,
            "mappability": rounded((good + _PRIOR_READS) / (good + poor + _PRIOR_READS)),
        }
        return pd.DataFrame(columns)

    def _lay_out(self, lengths: dict[str, int], path: Path) -> _Layout:
        options = self.options
        if (number := sum(lengths.values()) // options.bin_size) > MAX_ROWS:
            raise UsageError(f"--bin-size {options.bin_size} makes {number:,} bins, and the limit is {MAX_ROWS:,}.")
        if self.targets is None:
            bins = [fixed_bins(length, options.bin_size) for length in lengths.values()]
        else:
            targets = zip(_targets_by_contig(self.targets, lengths, path), lengths.values(), strict=True)
            bins = [capture_bins(*ours, length, options.max_target_size, options.bin_size) for ours, length in targets]
        codes = np.repeat(np.arange(len(bins)), [len(start) for start, _, _ in bins])
        start, end, target = (np.concatenate(column) for column in zip(*bins, strict=True))
        grid = Grid(tuple(lengths), codes, start, end, genome=Genome())
        gc = np.full(len(grid), np.nan)
        if self.fasta:
            gc = genome_gc(read_fasta(Path(self.fasta)), grid, str(self.fasta), lengths)
        return _Layout(list(lengths.items()), grid, target, gc)


def _wanted(options: CountOptions) -> Bools:
    """Tell for each flag whether its read counts. A pair counts by its first read, unless that one is unmapped."""
    unwanted = pysam.FUNMAP | pysam.FQCFAIL
    unwanted |= 0 if options.keep_duplicates else pysam.FDUP
    unwanted |= 0 if options.keep_secondary else pysam.FSECONDARY
    unwanted |= 0 if options.keep_supplementary else pysam.FSUPPLEMENTARY
    flags, second = np.arange(1 << 16), pysam.FPAIRED | pysam.FREAD2
    return (flags & unwanted == 0) & (flags & (second | pysam.FMUNMAP) != second)


def _targets_by_contig(targets: pd.DataFrame, lengths: dict[str, int], path: Path) -> list[tuple[Ints, Ints]]:
    """Return each contig's targets, whichever way the two files name their chromosomes."""
    numbers = {chromosome_key(name): number for number, name in enumerate(lengths)}
    names = targets["chrom"].astype(str)
    contig = names.map({name: numbers.get(chromosome_key(name), -1) for name in names.unique()}).to_numpy(np.int64)
    if (contig < 0).all():
        cause = f"no target is on one of its chromosomes, which are named like {next(iter(lengths))}."
        raise InputError(f"{cause} Check that the BED file is for this genome.", path)
    if (lost := contig < 0).any():
        _log.warning(
            "%s lacks chromosomes such as %s; their %d targets are skipped", path, names[lost].iloc[0], lost.sum()
        )
    start, end = targets["start"].to_numpy(np.int64), targets["end"].to_numpy(np.int64)
    if (beyond := (start >= np.array(list(lengths.values()))[contig]) & ~lost).any():
        place = f"{names[beyond].iloc[0]}:{start[beyond][0] + 1:,}"
        raise InputError(f"the target at {place} is beyond that chromosome's end. Use a BED file of this build.", path)
    order = np.argsort(contig)
    rows = np.split(order, np.searchsorted(contig[order], np.arange(len(lengths))))[1:]
    return [(start[ours], np.maximum(end[ours], start[ours] + 1)) for ours in rows]
