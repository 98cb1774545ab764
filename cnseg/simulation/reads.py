"""A made-up genome and aligned reads with known copy numbers, alleles and GC bias, for tests and benchmarks."""

import gzip
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pysam
from numpy.typing import NDArray

from cnseg.core.arrays import Floats, Ints

Genome = Mapping[str, NDArray[np.uint8]]
#: Reads are drawn for cells of this many bases, within which copy number and bias are constant.
_CELL = 100
_READ, _FRAGMENT = 100, 300
_NAME_DIGITS = 9
_PAIR_FLAGS = (0x1 | 0x2 | 0x20 | 0x40, 0x1 | 0x2 | 0x10 | 0x80)
#: Unmarked, duplicate, secondary, supplementary and failed reads, and their shares.
_MARKS, _MARK_SHARES = (0, 0x400, 0x100, 0x800, 0x200), (0.93, 0.04, 0.01, 0.01, 0.01)
_POORLY_MAPPED = 0.02


@dataclass(frozen=True)
class Library:
    """`events` are (chrom, start, end, tumour copies), and may end with how many of those are the second haplotype.

    Coverage changes by `gc_bias` log2 for 10% more GC. `snps` come from `random_snps`.
    `targets` are (chrom, start, end), `enrichment` times as deep as the rest. Reads without `bases` are far smaller.
    """

    sample: str
    fragments: int
    events: Sequence[tuple[str, int, int, int] | tuple[str, int, int, int, int]] = ()
    purity: float = 1.0
    gc_bias: float = 0.0
    targets: Sequence[tuple[str, int, int]] = ()
    enrichment: float = 50.0
    paired: bool = True
    bases: bool = True
    snps: pd.DataFrame | None = None


def random_genome(lengths: Mapping[str, int], seed: int) -> Genome:
    """Return sequences as ASCII codes. GC content drifts between 30% and 60% over tens of kilobases."""
    rng, genome = np.random.default_rng(seed), {}
    for name, length in lengths.items():
        knots = np.arange(0, length + 20_000, 20_000)
        strong = rng.random(length) < np.interp(np.arange(length), knots, rng.uniform(0.3, 0.6, len(knots)))
        genome[name] = np.frombuffer(b"ATGC", np.uint8)[2 * strong + rng.integers(2, size=length)]
    return genome


def random_snps(genome: Genome, spacing: int, seed: int) -> pd.DataFrame:
    """Return sites for count-alleles, and whether a person's `first` and `second` haplotypes have the other allele."""
    rng, tables = np.random.default_rng(seed), []
    for name, bases in genome.items():
        at = np.flatnonzero(rng.random(len(bases)) < 1 / spacing)
        ref, frequency = bases[at].tobytes(), rng.uniform(0.1, 0.9, len(at)).round(3)
        alt = ref.translate(bytes.maketrans(b"ACGT", b"GTAC"))
        first, second = rng.random((2, len(at))) < frequency
        sites = {"chrom": name, "position": at + 1, "ref": list(ref.decode()), "alt": list(alt.decode())}
        tables.append(pd.DataFrame(sites | {"frequency": frequency, "first": first, "second": second}))
    return pd.concat(tables, ignore_index=True)


def write_fasta(genome: Genome, path: Path) -> None:
    """Write a FASTA file, compressed if its name ends in .gz."""
    text = b"".join(
        b"\n".join([f">{name}".encode(), *(bases[at : at + 80].tobytes() for at in range(0, len(bases), 80)), b""])
        for name, bases in genome.items()
    )
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def write_bam(genome: Genome, library: Library, path: Path, seed: int) -> None:
    """Write a sorted BAM file and its index."""
    rng = np.random.default_rng(seed)
    rates = [_rates(name, bases, library) for name, bases in genome.items()]
    scale = library.fragments / sum(rate.sum() for rate in rates)
    with pysam.BGZFile(str(path), "wb", None) as bam:
        bam.write(_header(genome, library.sample))
        written = 0
        for number, ((name, bases), rate) in enumerate(zip(genome.items(), rates, strict=True)):
            cells = np.repeat(np.arange(len(rate)), rng.poisson(rate * scale))
            starts = np.sort(cells * _CELL + rng.integers(_CELL, size=len(cells)))
            starts = starts[starts + _FRAGMENT <= len(bases)]
            bam.write(_records(number, name, bases, starts, written, library, rng).tobytes())
            written += len(starts)
    pysam.index(str(path))


def _rates(name: str, bases: NDArray[np.uint8], library: Library) -> Floats:
    cells = bases[: len(bases) // _CELL * _CELL].reshape(-1, _CELL)
    gc = np.convolve(np.isin(cells, list(b"GC")).mean(axis=1), np.ones(3) / 3, "same") - 0.45
    copies = np.full(len(cells), 2.0)
    for chrom, start, end, count, *_ in library.events:
        if chrom == name:
            copies[start // _CELL : end // _CELL] = library.purity * count + 2 * (1 - library.purity)
    baited = np.zeros(len(cells), np.bool_)
    for chrom, start, end in library.targets:
        baited[start // _CELL : end // _CELL] |= chrom == name
    copies[baited] *= library.enrichment
    return copies * np.exp2(library.gc_bias * (10 * gc - 30 * gc**2)) * (cells != ord("N")).all(axis=1)


def _header(genome: Genome, sample: str) -> bytes:
    contigs = "".join(f"@SQ\tSN:{name}\tLN:{len(bases)}\n" for name, bases in genome.items())
    text = f"@HD\tVN:1.6\tSO:coordinate\n{contigs}@RG\tID:1\tSM:{sample}\n".encode()
    names = [struct.pack(f"<i{len(name) + 1}si", len(name) + 1, name.encode(), len(genome[name])) for name in genome]
    return b"".join([b"BAM\1", struct.pack("<i", len(text)), text, struct.pack("<i", len(genome)), *names])


def _records(
    number: int,
    name: str,
    bases: NDArray[np.uint8],
    starts: Ints,
    first_name: int,
    library: Library,
    rng: np.random.Generator,
) -> NDArray[Any]:
    """Return one chromosome's alignments in BAM's own layout, which has one size when all reads are alike."""
    stored = _READ if library.bases else 0
    layout = np.dtype(
        [
            *[("size", "<i4"), ("contig", "<i4"), ("start", "<i4"), ("name_size", "u1"), ("mapq", "u1")],
            *[("bin", "<u2"), ("operations", "<u2"), ("flag", "<u2"), ("length", "<i4"), ("mate_contig", "<i4")],
            *[("mate_start", "<i4"), ("span", "<i4"), ("name", f"S{_NAME_DIGITS + 1}"), ("cigar", "<u4")],
            *[("bases", "u1", (stored // 2,)), ("qualities", "u1", (stored,)), ("group", "S5")],
        ]
    )
    reads = np.zeros((1 + library.paired, len(starts)), layout)
    reads["size"], reads["name_size"], reads["length"] = layout.itemsize - 4, _NAME_DIGITS + 1, stored
    reads["contig"], reads["operations"], reads["cigar"], reads["group"] = number, 1, _READ << 4, b"RGZ1"
    reads["name"] = (10 ** (_NAME_DIGITS - 1) + first_name + np.arange(len(starts))).astype("S")
    reads["flag"] = rng.choice(_MARKS, len(starts), p=_MARK_SHARES)
    reads["mapq"] = np.where(rng.random(len(starts)) < _POORLY_MAPPED, 0, 60)
    reads["start"], reads["mate_contig"], reads["mate_start"] = starts, -1, -1
    if library.paired:
        reads["start"][1] += _FRAGMENT - _READ
        reads["flag"] |= np.array(_PAIR_FLAGS, np.uint16)[:, None]
        reads["mate_contig"], reads["mate_start"], reads["span"] = (
            number,
            reads["start"][::-1],
            [[_FRAGMENT], [-_FRAGMENT]],
        )
    order = np.argsort(reads["start"].ravel(), kind="stable")
    reads = reads.ravel()[order]
    reads["bin"] = _index_bins(reads["start"].astype(np.int64))
    if library.bases:
        haplotypes, origin = _haplotypes(name, bases, starts, library, rng)
        codes = np.frombuffer(haplotypes.translate(bytes.maketrans(b"ACGTN", b"\1\2\4\10\17")), np.uint8)
        called = np.lib.stride_tricks.sliding_window_view(codes, _READ)[origin[order % len(starts)] + reads["start"]]
        reads["bases"] = called[:, ::2] << 4 | called[:, 1::2]
        reads["qualities"] = np.array([11, 25, *[37] * 14], np.uint8)[rng.integers(16, size=called.shape, dtype="u1")]
    return reads


def _haplotypes(
    name: str, bases: NDArray[np.uint8], starts: Ints, library: Library, rng: np.random.Generator
) -> tuple[bytes, Ints]:
    """Return a chromosome's haplotypes end to end, and for each fragment where its own begins."""
    if library.snps is None:
        return bases.tobytes(), np.zeros(len(starts), np.int64)
    snps, both = library.snps[library.snps["chrom"] == name], np.stack([bases, bases])
    for haplotype, carried in zip(both, (snps[snps["first"]], snps[snps["second"]]), strict=True):
        haplotype[carried["position"] - 1] = list("".join(carried["alt"]).encode())
    second, purity = np.full(len(starts), 0.5), library.purity
    for chrom, start, end, total, *minor in library.events:
        if chrom == name and total:
            copies = minor[0] if minor else total // 2
            second[(starts >= start) & (starts < end)] = (purity * (copies - 1) + 1) / (purity * (total - 2) + 2)
    return both.tobytes(), len(bases) * (rng.random(len(starts)) < second)


def _index_bins(start: Ints) -> Ints:
    """The smallest bin of BAM's index that holds each read."""
    bins = np.zeros(len(start), np.int64)
    for shift, first in ((26, 1), (23, 9), (20, 73), (17, 585), (14, 4681)):
        bins = np.where(start >> shift == (start + _READ - 1) >> shift, first + (start >> shift), bins)
    return bins
