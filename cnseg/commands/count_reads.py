"""cnseg count-reads."""

from collections.abc import Sequence
from pathlib import Path

from cnseg.core.schemas.counts import COUNTS
from cnseg.core.workers import progress
from cnseg.coverage.count_reads import Counter, sample_names
from cnseg.errors import UsageError
from cnseg.io.bed import read_bed
from cnseg.io.writing import TableWriter
from cnseg.specs.count_reads import CountFiles, CountOptions, CountSources


def main(files: CountFiles, options: CountOptions) -> None:
    """Count each file, and write them as one table."""
    index, names = indexes(files.inputs, files), sample_names(files.inputs, options)
    counter = load_counter(files, options)
    with TableWriter(files.output, COUNTS) as writer:
        for path, name in progress(list(zip(files.inputs, names, strict=True))):
            writer.write(counter.count(path, name, index.get(path)))


def load_counter(sources: CountSources, options: CountOptions) -> Counter:
    """Return a counter for these targets and this reference genome."""
    return Counter(options, read_bed(sources.targets) if sources.targets else None, sources.fasta)


def indexes(paths: Sequence[Path], sources: CountSources) -> dict[Path, Path]:
    """Pair files with the indexes that were given for them."""
    if len(sources.index) not in (0, len(paths)):
        raise UsageError(f"--index is given {len(sources.index)} times for {len(paths)} files. Give one for each.")
    return dict(zip(paths, sources.index, strict=False))
