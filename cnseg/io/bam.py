"""A stream of BAM as batches of records.

pysam makes an object of each read and inflates with zlib, which together take three times as long as samtools. So the
blocks are inflated here, on threads, and their records are read in bulk. That needs no index and no sorting.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from cnseg.core.arrays import IntMatrix
from cnseg.core.workers import ordered_map
from cnseg.errors import InputError

#: A BGZF block is a gzip member whose header ends with the block's size, less one.
_BLOCK_HEADER, _SIZE_TAG, _MAX_INFLATED = 18, b"BC\2\0", 1 << 16
_BATCH_BLOCKS = 16
_GZIP = 16 + isal_zlib.MAX_WBITS


class Records(NamedTuple):
    """Some whole records: their bytes, and what `record_fields` makes of them."""

    data: NDArray[np.uint8]
    fields: IntMatrix


def bam_records(file: IO[bytes], contigs: Iterable[str], threads: int, path: Path) -> Iterator[Records]:
    """Yield every record after the header, which names the `contigs`. `path` is for messages."""
    from cnseg.io.kernels.bam import record_fields

    rest, header = b"", None
    try:
        for blocks in ordered_map(_inflate, _batches(file, path), threads):
            rest = b"".join([rest, *blocks])
            if header is None:  # the magic, the text and its size, the count of contigs, and each one's name and sizes
                header = 12 + int.from_bytes(rest[4:8], "little") + sum(9 + len(name.encode()) for name in contigs)
            skipped = min(header, len(rest))
            fields, used = record_fields(data := np.frombuffer(rest, np.uint8, offset=skipped))
            if used < 0:
                raise damaged(path, "a read is malformed")
            rest, header = rest[skipped + used :], header - skipped
            yield Records(data, fields)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise damaged(path, str(error)) from None
    if rest:
        raise damaged(path, "it ends inside a read")


def _batches(file: IO[bytes], path: Path) -> Iterator[list[bytes]]:
    blocks = []
    while header := file.read(_BLOCK_HEADER):
        if header[-6:-2] != _SIZE_TAG or (size := int.from_bytes(header[-2:], "little") + 1) < _BLOCK_HEADER:
            raise damaged(path, "a block is not BGZF")
        blocks.append(header + file.read(size - _BLOCK_HEADER))
        if len(blocks) == _BATCH_BLOCKS:
            yield blocks
            blocks = []
    yield blocks


def _inflate(blocks: list[bytes]) -> list[bytes]:
    return [isal_zlib.decompress(block, _GZIP, _MAX_INFLATED) for block in blocks]


def damaged(path: Path, cause: str) -> InputError:
    return InputError(f"the file is cut off or damaged ({cause}). Copy it again.", path)
