"""BAM records through pysam, one object a read."""

import pysam


def _reads(path):
    with pysam.AlignmentFile(path) as file:
        yield from file.fetch(until_eof=True)


def _fields(read):
    length = sum(size for operation, size in read.cigartuples or () if "MIDNSHP=X"[operation] in "MDN=X")
    start, end, span = read.reference_start, read.reference_start + max(length, 1), read.template_length
    fragment = [start, end]
    facing = read.is_paired and read.mate_is_mapped and read.is_reverse != read.mate_is_reverse
    if facing and read.next_reference_id == read.reference_id and 0 < abs(span) <= 2000:
        first = start if span > 0 else read.next_reference_start
        fragment = [first, first + abs(span)]
    return [read.flag, read.reference_id, start, read.mapping_quality, end, *fragment]


def record_fields(path):
    return [_fields(read) for read in _reads(path)]


def bins_of_reads(fields, start, end, target):
    """All reads are wanted, and on one contig."""
    found = []
    for _, _, own, _, _, low, high, _ in fields:
        bins, middle = range(len(start)), (low + high) // 2
        touched = [at for at in bins if target[at] and start[at] < high and end[at] > low]
        touched.sort(key=lambda at: max(start[at] - middle, middle - end[at] + 1))
        found.append([*touched, *(at for at in bins if start[at] <= own < end[at]), -1][0])
    return found


def base_calls(path, sites):
    """Return site, base and quality. All reads are wanted, and on one contig."""
    calls = []
    for read in _reads(path):
        offsets = {position: offset for offset, position in read.get_aligned_pairs()}
        for number, site in enumerate(sites):
            if (offset := offsets.get(site)) is not None:
                base = "=ACMGRSVTWYHKDBN".index(read.query_sequence[offset])
                calls.append([number, base, read.query_qualities[offset]])
    return calls
