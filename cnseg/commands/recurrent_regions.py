"""cnseg recurrent-regions."""

from pathlib import Path

from cnseg.cohort.recurrent_regions import Recurrence, recurrent_regions
from cnseg.io.bed import read_bed
from cnseg.io.results import read_samples, write_regions
from cnseg.io.seg import read_segments
from cnseg.io.sheet import read_sheet
from cnseg.io.writing import write_table
from cnseg.specs.recurrent import RecurrentFiles, RecurrentOptions


def write_recurrence(
    result: Recurrence, regions: Path, arm_test: Path | None, scores: Path | None, excluded: Path | None
) -> None:
    """Write the tables that have a path."""
    write_regions(result.regions, regions)
    if arm_test:
        write_table(result.arms, arm_test)
    if scores:
        write_table(result.scores, scores)
    if excluded:
        write_regions(result.excluded, excluded)


def main(files: RecurrentFiles, options: RecurrentOptions) -> None:
    result = recurrent_regions(
        read_segments(files.inputs, options),
        options,
        sample_table=read_samples(files.sample_table) if files.sample_table else None,
        sheet=read_sheet(files.samples) if files.samples else None,
        mask=read_bed(files.mask) if files.mask else None,
    )
    write_recurrence(result, files.output, files.arm_test, files.scores, files.excluded)
