"""cnseg run."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd

from cnseg.cohort.recurrent_regions import MIN_SAMPLES, cohort_samples, recurrent_regions
from cnseg.commands.annotate_genes import GeneSink, load_index
from cnseg.commands.normalize import notes, probe_tables
from cnseg.commands.recurrent_regions import write_recurrence
from cnseg.copynumber.call_gains_losses import judge, sample_table
from cnseg.core.genome import check_coordinates
from cnseg.core.sample import Sheet
from cnseg.core.workers import both
from cnseg.errors import InputError, QcError, UsageError
from cnseg.genes.annotate_genes import annotate_regions
from cnseg.io.appender import Appender
from cnseg.io.bed import read_bed
from cnseg.io.probes import ProbeWriter, read_probes
from cnseg.io.provenance import RECORD, checksums, list_results, result_files, write_provenance
from cnseg.io.results import write_breakpoints, write_calls
from cnseg.io.seg import read_segments, write_segments
from cnseg.io.sheet import read_sheet
from cnseg.io.signals import input_kind
from cnseg.io.staging import input_paths
from cnseg.io.table import listed
from cnseg.io.writing import write_table
from cnseg.pipeline import Pipeline, SampleResult
from cnseg.report.summary import Summary
from cnseg.segment.profiles import joined
from cnseg.specs.normalize import NormalizeSources
from cnseg.specs.report import ReportFiles
from cnseg.specs.run import RunFiles, RunOptions

log = logging.getLogger("cnseg")


def _listed_files(sheet: pd.DataFrame | None) -> list[Path]:
    return [] if sheet is None else [Path(name) for name in sheet["file"].dropna().unique()]


def _starting_point(paths: list[Path], files: RunFiles, options: RunOptions) -> str:
    """Return `segments`, `probes` for probe tables that need nothing done to them, or else `signal`."""
    if not paths:
        raise UsageError("give the input files, or a sample sheet with a file column.")
    kinds = {input_kind(path, options): path for path in paths}
    steps = [item.name for item in fields(NormalizeSources) if item.name != "samples" and getattr(files, item.name)]
    steps += ["replicates"] * bool(options.replicates)
    if "segments" not in kinds:
        return "probes" if list(kinds) == ["probes"] and files.inputs and not (steps or options.rename) else "signal"
    if len(kinds) > 1:
        raise InputError("this file holds segments, and others do not. Run the two kinds apart.", kinds["segments"])
    if steps:
        raise UsageError(f"--{steps[0]} acts on probes, and {kinds['segments']} holds segments.")
    return "segments"


def _segments(paths: list[Path], files: RunFiles, options: RunOptions, sheet: pd.DataFrame | None) -> pd.DataFrame:
    if sheet is not None and not files.inputs:
        names = sheet.dropna(subset="file").drop_duplicates("file")["sample"]
        options = replace(options, sample=tuple(names), rename=True)
    return read_segments(paths, options)


def _normalized(files: RunFiles, options: RunOptions) -> Iterator[pd.DataFrame]:
    """Yield each sample's probes, having written them, and the counts of any reads."""
    counts = Appender(write_table, files.outdir / "counts.tsv")
    with ProbeWriter(files.outdir / "probes.tsv", notes(files, options)) as writer:
        for table in probe_tables(files.inputs, files, options, counts.add):
            writer.write(table)
            yield table
    counts.flush()


def _write_samples(
    results: Iterable[SampleResult], pipeline: Pipeline, out: Path, summary: Summary
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write each sample's rows as they come. Return the segments and the sample table, which the cohort needs."""
    segments, rows = [], []
    breakpoints, calls = Appender(write_breakpoints, out / "breakpoints.tsv"), Appender(write_calls, out / "calls.bed")
    arms, landscape = Appender(write_table, out / "arms.tsv"), Appender(write_table, out / "landscape.tsv")
    index = pipeline.index
    table, matrix = (out / name if index and index.has_genes else None for name in ("genes.tsv", "gene_matrix.tsv"))
    with GeneSink(pipeline.options, table, matrix, out / "panel.tsv" if index and index.has_list else None) as sink:
        for result in results:
            if result.breakpoints is not None:
                breakpoints.add(result.breakpoints)
            calls.add(result.annotated.bed)
            arms.add(result.called.arms)
            landscape.add(result.called.landscape)
            sink.write(result.annotated)
            summary.add(result.called.row, result.annotated.bed, result.called.arms)
            segments.append(result.segments)
            rows.append(result.called.row)
    for appender in (breakpoints, calls, arms, landscape):
        appender.flush()
    cohort, samples = joined(segments), sample_table(rows)
    write_segments(cohort, out / "segments.seg")
    write_table(samples, out / "samples.tsv")
    return cohort, samples


def _write_cohort(
    segments: pd.DataFrame,
    samples: pd.DataFrame,
    pipeline: Pipeline,
    sheet: pd.DataFrame | None,
    mask: pd.DataFrame | None,
    out: Path,
) -> pd.DataFrame | None:
    """Write and return the recurrent regions, if the cohort is large enough to have any."""
    if len(cohort_samples(segments, samples, sheet)) < MIN_SAMPLES:
        return None
    found = recurrent_regions(segments, pipeline.options, sample_table=samples, sheet=sheet, mask=mask)
    if index := pipeline.index:
        regions, excluded = (annotate_regions(index, table) for table in (found.regions, found.excluded))
        found = replace(found, regions=regions, excluded=excluded)
    names = ("regions.bed", "recurrent_arms.tsv", "scores.tsv", "excluded_regions.bed")
    write_recurrence(found, *(out / name for name in names))
    return found.regions


def _write_report(files: RunFiles, options: RunOptions, probes: tuple[Path, ...]) -> None:
    from cnseg.commands import report

    out = files.outdir

    def made(name: str) -> tuple[Path, ...]:
        return (out / name,) if (out / name).exists() else ()

    (out / "figures").mkdir()
    given = ReportFiles(
        inputs=made("calls.bed"),
        probes=probes or made("probes.tsv"),
        sample_table=made("samples.tsv"),
        breakpoints=made("breakpoints.tsv"),
        landscape=made("landscape.tsv"),
        arms=made("arms.tsv"),
        panel_table=made("panel.tsv"),
        regions=next(iter(made("regions.bed")), None),
        records=made(RECORD),
        genes=files.genes,
        gene_list=files.gene_list,
        output=out / "report.html",
        pdf=out / "report.pdf",
        figure_dir=out / "figures",
        multiqc=out / "cnseg_mqc.json",
    )
    report.main(given, options)


def main(files: RunFiles, options: RunOptions) -> QcError | None:
    """Chain the stages from wherever the input starts, and print what was found."""
    sheet = read_sheet(files.samples) if files.samples else None
    paths = list(files.inputs) or _listed_files(sheet)
    start, mask = _starting_point(paths, files, options), read_bed(files.mask) if files.mask else None
    pipeline, summary = Pipeline(options, Sheet(sheet), load_index(files, options)), Summary()
    if start == "segments":
        results = pipeline.from_segments(_segments(paths, files, options, sheet))
    elif start == "probes":
        checked = (check_coordinates(t, options.genome, t["sample"].iloc[0]) for t in read_probes(paths))
        results = pipeline.from_probes(checked)
    else:
        results = pipeline.from_probes(_normalized(files, options))
    segments, samples = _write_samples(results, pipeline, files.outdir, summary)
    failure = judge(samples, options)
    if sheet is not None and (
        absent := sorted(set(sheet["sample"][sheet["role"] != "normal"]) - set(samples["sample"]))
    ):
        log.warning(f"{files.samples}: no data for {listed(absent)}. Check how the names are spelled.")
    used = [*paths, *input_paths(files), *filter(Path.is_file, _listed_files(sheet))]
    finished = result_files(files.outdir)

    def record() -> dict[Path, str]:
        write_provenance(files.outdir / RECORD, "run", options, used)
        return checksums(finished)

    regions, known = both(
        lambda: _write_cohort(segments, samples, pipeline, sheet, mask, files.outdir), record, options.threads
    )
    if not options.no_report:
        _write_report(files, options, tuple(paths) if start == "probes" else ())
    list_results(files.outdir, known)
    print(summary.text(regions))
    return failure
