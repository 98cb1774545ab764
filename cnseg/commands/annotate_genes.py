"""cnseg annotate-genes."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from cnseg.core.genome import check_coordinates
from cnseg.core.schemas.genes import GENE_PANEL
from cnseg.core.workers import progress
from cnseg.errors import UsageError
from cnseg.genes.annotate_genes import Annotated, annotate_regions, annotate_samples
from cnseg.genes.index import GeneIndex
from cnseg.io import results
from cnseg.io.appender import Appender
from cnseg.io.gene_tables import GeneMatrixWriter, GeneTableWriter
from cnseg.io.genes import read_gene_list, read_genes
from cnseg.io.probes import read_probes
from cnseg.io.table import shown
from cnseg.io.writing import TableWriter
from cnseg.specs.annotate import AnnotateFiles, AnnotateOptions, GeneSources

log = logging.getLogger("cnseg")
_MOST_SHOWN = 20


def read_index(files: GeneSources, build: str | None, noncoding: bool = False) -> GeneIndex:
    """Read the user's genes and list, if any, into an index."""
    genes = check_coordinates(read_genes(files.genes), build, files.genes) if files.genes else None
    return GeneIndex(build, genes, read_gene_list(files.gene_list) if files.gene_list else (), noncoding)


def load_index(files: GeneSources, options: AnnotateOptions) -> GeneIndex | None:
    """Return the index, or None if there are neither genes nor cytobands. It tells the user what is lacking."""
    index = read_index(files, options.genome, options.noncoding_genes)
    if not index.has_genes:
        advice = (
            f"none are bundled for {options.genome}, so give --genes" if options.genome else "give --genome or --genes"
        )
        if files.gene_list:
            raise UsageError(f"--gene-list needs gene models: {advice}.")
        log.info(f"genes were skipped: {advice}.")
    if unmatched := [f"{shown(entry.listed_as)} ({entry.problem})" for entry in index.entries if not entry.gene]:
        more = f" and {len(unmatched) - _MOST_SHOWN} more" * (len(unmatched) > _MOST_SHOWN)
        log.warning(f"{files.gene_list}: not used: {', '.join(unmatched[:_MOST_SHOWN])}{more}.")
    return index if index.has_genes or options.genome else None


class GeneSink:
    """Writes whichever of the three gene outputs have a path, one sample at a time."""

    def __init__(
        self, options: AnnotateOptions, gene_table: Path | None, gene_matrix: Path | None, panel_table: Path | None
    ) -> None:
        self._stack, self._limit = ExitStack(), options.full_table_samples
        enter = self._stack.enter_context
        self._table = enter(GeneTableWriter(gene_table, self._limit)) if gene_table else None
        self._matrix = enter(GeneMatrixWriter(gene_matrix)) if gene_matrix else None
        self._panel = enter(TableWriter(panel_table, GENE_PANEL)) if panel_table else None
        self._covered: bool | None = None

    @property
    def reduced(self) -> bool:
        """Whether the gene table holds the altered rows only."""
        return self._table is not None and self._table.reduced

    def __enter__(self) -> Self:
        return self

    def write(self, annotated: Annotated) -> None:
        if annotated.genes is not None:
            self._covered = self._covered or bool(annotated.genes["call"].notna().any())
            for writer in (self._table, self._matrix):
                if writer:
                    writer.write(annotated.genes)
        if self._panel and annotated.panel is not None:
            self._panel.write(annotated.panel)

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)
        if self._covered is False and not any(failure):
            log.warning("no gene lies in any segment. Check that the genes and the data name their chromosomes alike.")
        if self.reduced and not any(failure):
            log.info(f"with more than {self._limit} samples, the gene table holds the altered genes only.")


def main(files: AnnotateFiles, options: AnnotateOptions) -> None:
    kinds = {results.holds_regions(path) for path in files.inputs}
    if len(kinds) > 1:
        raise UsageError("the inputs mix calls with recurrent regions. Annotate them separately.")
    index, are_regions = load_index(files, options) or GeneIndex(), kinds.pop()
    table = results.read_regions(files.inputs) if are_regions else results.read_calls(files.inputs)
    check_coordinates(table, options.genome, files.inputs[0] if len(files.inputs) == 1 else None)
    annotating = index.has_genes or index.genome.build
    with GeneSink(options, files.gene_table, files.gene_matrix, files.panel_table) as sink:
        if are_regions:
            results.write_regions(annotate_regions(index, table) if annotating else table, files.output)
        elif not annotating:
            results.write_calls(table, files.output)
        else:
            probes = read_probes(files.probes) if files.probes else None
            samples = results.read_samples(files.sample_table) if files.sample_table else None
            bed = Appender(results.write_calls, files.output)
            for annotated in progress(annotate_samples(index, table, probes, samples)):
                sink.write(annotated)
                bed.add(annotated.bed)
            bed.flush()
