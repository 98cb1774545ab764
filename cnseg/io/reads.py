"""Counting the alignments of a BAM or CRAM file. Worker processes import this, so it leaves pandas out."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pysam

from cnseg.errors import InputError

if TYPE_CHECKING:
    from cnseg.core.arrays import Bools, Ints

#: A contig's number and a position on it share one sortable integer.
CONTIG_STEP = 1 << 40
#: Flag, contig, position, mapping quality, CIGAR and the mate's contig. Without bases a CRAM file needs no reference,
#: so htslib never looks for one, on disk or on the network.
_CRAM_FIELDS = "required_fields=0x7e"
#: The end-of-file container of CRAM 2.1 and 3 holds "EOF" as its position, within this many bytes of the end.
_CRAM_TAIL = 38
_BATCH_READS = 1 << 16
_PARTS_PER_PROCESS = 8

Region = tuple[int, int, int]


@dataclass(frozen=True)
class Header:
    """`lengths` are by contig, in the file's order. `samples` are those that the read groups name."""

    lengths: dict[str, int]
    samples: list[str]
    is_cram: bool


@dataclass(frozen=True)
class Job:
    """What to count. Bins are sorted and disjoint, at `contig * CONTIG_STEP + position`.

    A read belongs to the bin in which it starts, or else to the first `target` that it reaches. `wanted[flag]` says
    whether a read with that flag counts.
    """

    path: Path
    index: Path | None
    start: Ints
    end: Ints
    target: Bools
    wanted: Bools
    min_mapq: int


@contextmanager
def _opened(path: Path, index: Path | None = None) -> Iterator[pysam.AlignmentFile]:
    verbosity = pysam.set_verbosity(0)
    try:
        file = pysam.AlignmentFile(
            str(path.absolute()),
            check_sq=False,
            index_filename=str(index.absolute()) if index else None,
            format_options=[_CRAM_FIELDS],
        )
        try:
            yield file
        finally:
            with suppress(OSError):  # closing fails after reading has, and would hide the cause
                file.close()
    except (OSError, ValueError) as error:
        if isinstance(error, PermissionError):
            raise
        raise InputError(f"the file is cut off, damaged, or not BAM or CRAM ({error}).", path) from None
    finally:
        pysam.set_verbosity(verbosity)


def read_header(path: Path) -> Header:
    """Read a file's header, and refuse a file that is incomplete or not aligned."""
    with _opened(path) as file:
        if not (file.is_bam or file.is_cram):
            raise InputError("this is not BAM or CRAM. Convert SAM with samtools view -b, and align FASTQ.", path)
        if file.is_cram and file.version >= (2, 1):
            with path.open("rb") as raw:
                raw.seek(-_CRAM_TAIL, 2)
                if b"\xe0EOF" not in raw.read():
                    raise InputError("the file is cut off: it has no end-of-file marker. Copy it again.", path)
        if not file.references:
            raise InputError("the header names no chromosome, so the reads are not aligned. Align them first.", path)
        groups = (line.split("\t") for line in str(file.header).splitlines() if line.startswith("@RG\t"))
        samples = sorted({tag[3:] for tags in groups for tag in tags if tag.startswith("SM:") and tag[3:].strip()})
        return Header(dict(zip(file.references, file.lengths, strict=True)), samples, file.is_cram)


def count(job: Job, header: Header, threads: int) -> Ints:
    """Return two rows: each bin's reads below the least mapping quality, and those at or above it.

    Only CRAM on several threads uses an index. Otherwise the file is read from start to end, sorted or not.
    """
    if not header.is_cram:
        from cnseg.io.bam import bam_alignments

        return _tally(job, bam_alignments(job.path, header.lengths, threads))
    if threads > 1:
        if (counts := _count_in_parallel(job, list(header.lengths.values()), threads)) is not None:
            return counts
        logging.getLogger("cnseg").info("%s has no index that fits it, so one thread reads it", job.path)
    with _opened(job.path) as file:
        return _tally(job, _columns(file.fetch(until_eof=True)))


def _columns(reads: Iterable[pysam.AlignedSegment]) -> Iterator[Ints]:
    rows = ((r.flag, r.reference_id, r.reference_start, r.mapping_quality, r.reference_length or 1) for r in reads)
    while len(cells := np.fromiter(chain.from_iterable(islice(rows, _BATCH_READS)), np.int64)):
        yield cells.reshape(-1, 5)


def _tally(job: Job, batches: Iterable[Ints]) -> Ints:
    """Each row of a batch is a read's flag, contig, start, mapping quality and length on the reference."""
    bins = len(job.start)
    counts = np.zeros(2 * bins, np.int64)
    for batch in batches if bins else ():
        _, contig, position, quality, length = batch.compress(job.wanted[batch[:, 0]], axis=0).T
        start = contig * CONTIG_STEP + position
        at = np.minimum(np.searchsorted(job.end, start, side="right"), bins - 1)
        inside = (start < job.end[at]) & (start + np.where(job.target[at], length, 1) > job.start[at])
        np.add.at(counts, ((quality >= job.min_mapq) * bins + at)[inside], 1)
    return counts.reshape(2, bins)


def _parts(lengths: Sequence[int], number: int) -> Iterator[list[Region]]:
    """Cut the genome into about `number` lists of regions, each of much the same size."""
    size, part, filled = sum(lengths) // number + 1, [], 0
    for contig, length in enumerate(lengths):
        for start in range(0, length, size):
            part.append((contig, start, end := min(start + size, length)))
            if (filled := filled + end - start) >= size:
                yield part
                part, filled = [], 0
    if part:
        yield part


def _count_regions(job: Job, regions: Sequence[Region]) -> Ints:
    def starting_in(file: pysam.AlignmentFile, contig: int, start: int, end: int) -> Iterator[pysam.AlignedSegment]:
        return (read for read in file.fetch(tid=contig, start=start, stop=end) if read.reference_start >= start)

    with _opened(job.path, job.index) as file:
        return _tally(job, _columns(chain.from_iterable(starting_in(file, *region) for region in regions)))


def _count_in_parallel(job: Job, lengths: Sequence[int], processes: int) -> Ints | None:
    """Count by region, in processes since pysam holds the interpreter's lock. None means that the index failed."""
    counts = np.zeros((2, len(job.start)), np.int64)
    with suppress(InputError):
        with _opened(job.path, job.index) as file:
            # The index of a shorter file points at placed reads where the unplaced ones should begin.
            if not file.has_index() or any(read.reference_id >= 0 for read in islice(file.fetch("*"), 1)):
                return None
        pool, pending = ProcessPoolExecutor(processes, get_context("spawn")), []
        try:
            for regions in _parts(lengths, processes * _PARTS_PER_PROCESS):
                contigs = np.array([regions[0][0], regions[-1][0] + 1])
                rows = slice(*np.searchsorted(job.start, contigs * CONTIG_STEP))
                part = replace(job, start=job.start[rows], end=job.end[rows], target=job.target[rows])
                pending.append((rows, pool.submit(_count_regions, part, regions)))
            for rows, result in pending:
                counts[:, rows] += result.result()
        finally:
            pool.shutdown(cancel_futures=True)
        return counts if counts.any() else None
    return None
