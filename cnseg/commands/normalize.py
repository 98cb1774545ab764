"""cnseg normalize, and the probe tables that `cnseg run` starts from."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from cnseg.core.signal import Signal
from cnseg.core.workers import progress
from cnseg.coverage.normalize import Normalization
from cnseg.coverage.panel_file import write_panel
from cnseg.coverage.samples import CountFile, long_signals
from cnseg.errors import UsageError
from cnseg.io.probes import ProbeWriter
from cnseg.specs.count_reads import CountOptions, CountSources
from cnseg.specs.normalize import NormalizeFiles, NormalizeOptions, NormalizeSources

Counted = Callable[[pd.DataFrame], None]


def main(files: NormalizeFiles, options: NormalizeOptions) -> None:
    """Write the probe table. A panel made without any sample is tried on its own normals, which shows a bad one."""
    only_normals = files.save_panel and not files.inputs and not files.samples
    job = normalization(files.normal if only_normals else files.inputs, files, options)
    if files.save_panel:
        if not (panel := job.panel_of_normals()):
            raise UsageError("--save-panel needs normals: give --normal, or a sample sheet with the role normal.")
        write_panel(panel, files.save_panel)
    with ProbeWriter(files.output, job.notes()) as writer:
        for table in progress(job.tables(options.threads)):
            writer.write(table)


def normalization(
    inputs: Sequence[Path], files: NormalizeSources, options: NormalizeOptions, counted: Counted | None = None
) -> Normalization:
    """With the files and options of count-reads too, BAM and CRAM files are counted, and shown to `counted`."""
    counts = isinstance(files, CountSources) and isinstance(options, CountOptions)
    return Normalization(
        inputs,
        options,
        normals=files.normal or None,
        panel=files.panel,
        sheet=files.samples,
        gc=files.gc,
        mappability=files.mappability,
        exclude=files.exclude or None,
        fasta=files.fasta,
        make_counter=partial(_counter, files, options, counted) if counts else None,  # type: ignore[arg-type]
    )


def probe_tables(
    inputs: Sequence[Path], files: NormalizeSources, options: NormalizeOptions, counted: Counted | None = None
) -> Iterator[pd.DataFrame]:
    return normalization(inputs, files, options, counted).tables()


def notes(files: NormalizeSources, options: NormalizeOptions) -> list[str]:
    return normalization((), files, options).notes()


def _counter(files: CountSources, options: CountOptions, counted: Counted | None, paths: list[Path]) -> CountFile:
    from cnseg.commands.count_reads import indexes, load_counter
    from cnseg.coverage.count_reads import sample_name

    counter, index = load_counter(files, options), indexes(paths, files)

    def count(path: Path, fallback: str, rename: bool) -> Signal:
        table = counter.count(path, sample_name(path, fallback, rename), index.get(path))
        if counted:
            counted(table)
        return long_signals(table, str(path))[0]

    return count
