"""cnseg report."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cnseg.commands.annotate_genes import read_index
from cnseg.errors import InputError
from cnseg.io import results
from cnseg.io.probes import read_probes
from cnseg.report.build import Results, build_report
from cnseg.report.multiqc import write_multiqc
from cnseg.report.page import write_page
from cnseg.specs.report import ReportFiles, ReportOptions

log = logging.getLogger("cnseg")


def _record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        inputs = [{"path": str(file["path"]), "sha256": str(file["sha256"])} for file in record["inputs"]]
        return {
            "command": record["command"],
            "version": record["version"],
            "options": {**record["options"]},
            "inputs": inputs,
        }
    except (ValueError, KeyError, TypeError):
        raise InputError("this is not a provenance record. A stage writes one with --provenance.", path) from None


def _read_panel(paths: Sequence[Path]) -> pd.DataFrame:
    return results.read_result(
        paths, ("sample", "gene", "call", "detectable_log2"), "a panel table from annotate-genes"
    )


def _optional(read: Callable[[Sequence[Path]], Any], paths: Sequence[Path]) -> Any:
    return read(paths) if paths else None


def main(files: ReportFiles, options: ReportOptions) -> None:
    others = Results(
        probes=_optional(read_probes, files.probes),
        samples=_optional(results.read_samples, files.sample_table),
        breakpoints=_optional(results.read_breakpoints, files.breakpoints),
        landscape=_optional(results.read_landscape, files.landscape),
        arms=_optional(results.read_arms, files.arms),
        panel=_optional(_read_panel, files.panel_table),
        regions=_optional(results.read_regions, [files.regions] if files.regions else []),
        records=[_record(path) for path in files.records],
    )
    shown = build_report(results.read_calls(files.inputs), others, options, read_index(files, options.genome))
    write_page(shown, files.output)
    if files.multiqc:
        write_multiqc(shown, files.multiqc)
    if files.pdf or files.png or files.figure_dir:
        logging.getLogger("matplotlib").setLevel(logging.ERROR)  # without a home folder it remarks on its cache
        from cnseg.report.figures import write_figures

        if files.figure_dir:
            files.figure_dir.mkdir(exist_ok=True)
        write_figures(shown, options.max_figures, files.pdf, files.png, files.figure_dir)
        if len(shown.samples) > options.max_figures and (files.pdf or files.figure_dir):
            log.info(f"the figures stop at sample {options.max_figures} (--max-figures); the page shows all.")
