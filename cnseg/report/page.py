"""The web page. Its data and the plotting library are packed into it, and each sample is unpacked when it is opened."""

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from numpy.typing import ArrayLike

from cnseg import __version__
from cnseg.core.arrays import Floats
from cnseg.core.genome import gene_aliases
from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.genes.assign import WIDEST_GAPS
from cnseg.report import events, style, views, words
from cnseg.report.views import CohortView, Report, SampleView

_WEB = Path(__file__).parent / "web"
_PLOTLY = "plotly/package_data/plotly.min.js"
_SHOWN_EVENTS = 4
_ROW = ("sample", "role", "purity", "purity_status", "ploidy", "sex", "qc", "qc_reason", "noise", "altered_share")
_REGION = ("x0", "x1", "level", "label", "q_value", "frequency", "cytoband", "genes", "gene_distance")
_PANEL = ("gene", "listed_as", "call", "copy_number", "log2", "probes", "detectable_log2", "finding")


def _packed(content: Any) -> str:
    """Return a zlib stream in base64, in which no text of a user's can end the element that holds it."""
    if not isinstance(content, bytes):
        content = json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
    return base64.b64encode(zlib.compress(content, 6)).decode()  # gzip's header differs between versions of Python


def _plain(values: ArrayLike, missing: ArrayLike) -> list[Any]:
    """Return nested lists, with None for what is missing."""
    cells = np.asarray(values).astype(object)
    cells[np.asarray(missing)] = None
    return cells.tolist()


def _hundredths(values: Floats) -> list[Any]:
    return _plain(np.nan_to_num(np.round(values * 100)).astype(np.int64), np.isnan(values))


def _columns(table: pd.DataFrame | None, names: tuple[str, ...]) -> dict[str, Any] | None:
    """Return those of the columns that the table has. Places go as steps, which are short numbers."""
    if table is None:
        return None
    columns = {
        name: _plain(table[name], table[name].isna()) for name in names if name in table and name not in ("x0", "x1")
    }
    if "x0" in names:
        x0, x1 = table["x0"].to_numpy(), table["x1"].to_numpy()
        columns |= {"gap": (x0 - np.append(0, x1[:-1])).tolist(), "size": (x1 - x0).tolist()}
    return columns


def _events(report: Report, sample: SampleView) -> list[dict[str, Any]]:
    return [
        {"name": event.name, "label": event.label, "level": event.level, "broad": event.broad, "log2": event.log2}
        | dict(zip(("x0", "x1"), report.event_span(event), strict=True))
        for event in sample.events
    ]


def _sample(report: Report, sample: SampleView) -> dict[str, Any]:
    calls = ("x0", "x1", "level", "copy_number", "log2", "probes", "subclonal", "copies")
    probes, (copies, levels) = sample.probes, sample.copy_axis()
    return {
        "calls": _columns(sample.calls, calls if len(report.genes) else (*calls, "genes")),
        "probes": {
            "step": np.diff(probes.x, prepend=0).tolist(),
            "log2": _hundredths(probes.log2),
            "level": probes.level.tolist(),
            "total": probes.total,
            "gaps": probes.gaps,
        },
        "breakpoints": _columns(sample.breakpoints, ("x0", "x1", "offset", "q_value")),
        "landscape": _columns(sample.landscape, ("purity", "ploidy", "cost")),
        "panel": _columns(sample.panel, _PANEL),
        "events": _events(report, sample),
        "fits": [asdict(fit) for fit in sample.fits],
        "axis": {"copies": copies.tolist(), "log2": levels.round(4).tolist()},
        "fitWords": words.fit_words(sample.row),
        "sexWords": words.sex_words(sample.row),
        "qcWords": list(words.qc_words(sample.row)),
    }


def _cohort(cohort: CohortView) -> dict[str, Any]:
    return {
        "span": cohort.edges[[0, -1]].tolist(),
        "gained": cohort.gained.round(3).tolist(),
        "lost": cohort.lost.round(3).tolist(),
        "counted": cohort.counted,
        "order": cohort.order,
        "heat": _hundredths(np.round(cohort.heat * style.HEAT_STEPS) / style.HEAT_STEPS),
    }


def _aliases(report: Report) -> dict[str, str]:
    """Return the other names of the notable genes, such as HER2, where they can mean no other gene."""
    aliases = gene_aliases() if report.build and len(report.genes) else {}
    owners = pd.Series([name.upper() for gene, names in aliases.items() for name in (gene, *names)]).value_counts()
    notable = report.genes["gene"][report.genes["notable"]]
    return {name.upper(): gene for gene in notable for name in aliases.get(gene, ()) if owners[name.upper()] == 1}


def _overview(report: Report) -> dict[str, Any]:
    rows = [
        {name: sample.row.get(name) for name in _ROW} | {"events": _events(report, sample)[:_SHOWN_EVENTS]}
        for sample in report.samples
    ]
    return {
        "chromosomes": report.layout.keys,
        "edges": report.layout.edges.tolist(),
        "bands": _columns(report.layout.bands, ("x0", "x1", "band", "stain")),
        "genes": _columns(report.genes, ("x0", "x1", "gene", "notable", "listed")),
        "aliases": _aliases(report),
        "samples": rows,
        "cohort": report.cohort and _cohort(report.cohort),
        "regions": _columns(report.regions, _REGION),
        "style": {
            "calls": [name.replace("_", " ") for name in CALL_NAMES],
            "colours": style.SEGMENT_COLOURS,
            "tints": style.PROBE_COLOURS,
            "heat": style.HEAT_COLOURS,
            "costs": style.COST_COLOURS,
            "stains": style.STAINS,
            "genomeScale": views.GENOME_SCALE,
            "chromosomeScale": views.CHROMOSOME_SCALE,
            "scaleMargin": views.SCALE_MARGIN,
            "widestGaps": WIDEST_GAPS,
            "focal": events.FOCAL,
            "short": events.SHORT,
            "absent": views.ABSENT,
            "heatLimit": views.HEAT_LIMIT,
            "costLimit": views.COST_LIMIT,
        },
    }


def _parcels(report: Report) -> Iterator[tuple[str, str]]:
    yield "plotly", _packed(Path(str(distribution("plotly").locate_file(_PLOTLY))).read_bytes())
    yield "overview", _packed(_overview(report))
    for number, sample in enumerate(report.samples):
        yield f"sample-{number}", _packed(_sample(report, sample))


def write_page(report: Report, path: Path) -> None:
    """Write the report as one HTML file that needs no network."""
    environment = Environment(loader=FileSystemLoader(_WEB), autoescape=True, undefined=StrictUndefined)
    legend = zip(CALL_NAMES, style.SEGMENT_COLOURS, strict=True)
    stream = environment.get_template("page.html").stream(
        report=report, version=__version__, legend=list(legend), parcels=_parcels(report)
    )
    stream.dump(str(path), encoding="utf-8")
