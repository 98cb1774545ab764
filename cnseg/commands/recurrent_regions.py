"""cnseg recurrent-regions."""

from pathlib import Path

from cnseg.cohort.recurrent_regions import Recurrence, recurrent_regions
from cnseg.cohort.tables import empty
from cnseg.core.schemas.cohort import ARM_TEST, GENE_TEST, GROUP_TEST, REGIONS, SCORES
from cnseg.io.tables import write_table
from cnseg.specs.recurrent import RecurrentFiles, RecurrentOptions


def write_recurrence(result: Recurrence, *paths: Path | None) -> None:
    """Write those of the regions, arms, scores, excluded regions, genes and groups that have a path."""
    tables = (result.regions, result.arms, result.scores, result.excluded, result.genes, result.groups)
    schemas = (REGIONS, ARM_TEST, SCORES, REGIONS, GENE_TEST, GROUP_TEST)
    for path, table, schema in zip(paths, tables, schemas, strict=False):
        if path:
            write_table(empty(schema) if table is None else table, path, schema)


def main(files: RecurrentFiles, options: RecurrentOptions) -> None:
    result = recurrent_regions(
        files.inputs,
        options,
        sample_table=files.sample_table,
        arms=files.arms,
        sheet=files.samples,
        mask=files.mask,
        genes=files.genes,
    )
    write_recurrence(
        result, files.output, files.arm_test, files.scores, files.excluded, files.gene_test, files.group_test
    )
    if files.paper_dir:
        from cnseg.report.paper import write_paper_figures

        write_paper_figures(result, files.paper_dir)
