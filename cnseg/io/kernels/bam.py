"""The fields of BAM records, by section 4.2 of the SAM specification. Twin: tests/twins/bam.py."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from cnseg.core.arrays import Ints
from cnseg.core.jit import inner, kernel

Bytes = NDArray[np.uint8]
FIXED = 36  # bytes of a record before its name
ALONG_REFERENCE = 0b110001101  # a bit for each of the CIGAR operations M, D, N, = and X


@inner
def _int32(data: Bytes, at: int) -> int:
    value = np.int64(data[at]) | np.int64(data[at + 1]) << 8 | np.int64(data[at + 2]) << 16
    return int(value | np.int64(np.int8(data[at + 3])) << 24)


@kernel
def record_fields(data: Bytes) -> tuple[Ints, int]:
    """Return flag, contig, start, mapping quality and length on the reference, as int64[n, 5], and the bytes used.

    `data` starts at a record and may end inside one. A record too small for its own parts gives -1 bytes.
    """
    fields = np.empty((data.size // FIXED, 5), np.int64)
    at = count = 0
    while at + FIXED <= data.size:
        end, packed = at + 4 + _int32(data, at), _int32(data, at + 16)
        cigar, operations = at + FIXED + int(np.int64(data[at + 12])), packed & 0xFFFF
        if end < cigar + 4 * operations:
            return fields[:count], -1
        if end > data.size:
            break
        length = 0
        for i in range(operations):
            operation = _int32(data, cigar + 4 * i) & 0xFFFFFFFF
            length += (operation >> 4) * (ALONG_REFERENCE >> (operation & 15) & 1)
        fields[count, 0], fields[count, 1] = packed >> 16 & 0xFFFF, _int32(data, at + 4)
        fields[count, 2], fields[count, 3], fields[count, 4] = _int32(data, at + 8), data[at + 13], max(length, 1)
        at, count = end, count + 1
    return fields[:count], at
