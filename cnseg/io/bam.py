"""A BAM file's alignments as columns.

pysam makes an object of each read and inflates with zlib, which together take three times as long as samtools. So the
blocks are inflated here, on threads, and their records are read in bulk. That needs no index and no sorting.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from isal import isal_zlib

from cnseg.core.arrays import Ints
from cnseg.core.workers import ordered_map
from cnseg.errors import InputError
from cnseg.io.kernels.bam import record_fields

#: A BGZF block is a gzip member whose header ends with the block's size, less one.
_BLOCK_HEADER, _SIZE_TAG, _MOST_INFLATED = 18, b"BC\2\0", 1 << 16
_BATCH_BLOCKS = 16
_GZIP = 16 + isal_zlib.MAX_WBITS


def bam_alignments(path: Path, contigs: Iterable[str], threads: int) -> Iterator[Ints]:
    """Yield rows of flag, contig, start, mapping quality and length. `contigs` are the header's names."""
    rest, header = b"", None
    try:
        for inflated in ordered_map(_inflate, _batches(path), threads):
            rest += inflated
            if header is None:  # the magic, the text and its size, the count of contigs, and each one's name and sizes
                header = 12 + int.from_bytes(rest[4:8], "little") + sum(9 + len(name.encode()) for name in contigs)
            skipped = min(header, len(rest))
            fields, used = record_fields(np.frombuffer(rest, np.uint8, offset=skipped))
            if used < 0:
                raise _damaged(path, "a read is malformed")
            rest, header = rest[skipped + used :], header - skipped
            yield fields
    except isal_zlib.error as error:  # type: ignore[misc]
        raise _damaged(path, str(error)) from None
    if rest:
        raise _damaged(path, "it ends inside a read")


def _batches(path: Path) -> Iterator[list[bytes]]:
    with path.open("rb", buffering=1 << 20) as file:
        blocks = []
        while header := file.read(_BLOCK_HEADER):
            if header[-6:-2] != _SIZE_TAG or (size := int.from_bytes(header[-2:], "little") + 1) < _BLOCK_HEADER:
                raise _damaged(path, "a block is not BGZF")
            blocks.append(header + file.read(size - _BLOCK_HEADER))
            if len(blocks) == _BATCH_BLOCKS:
                yield blocks
                blocks = []
        yield blocks


def _inflate(blocks: list[bytes]) -> bytes:
    return b"".join(isal_zlib.decompress(block, _GZIP, _MOST_INFLATED) for block in blocks)


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"the file is cut off or damaged ({cause}). Copy it again.", path)
