"""Static figures, for a paper or for Galaxy: one for the cohort and one for each sample."""

import re
import shutil
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from matplotlib import style as matplotlib_style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from cnseg.core.schemas.calls import CALL_NAMES
from cnseg.genes.assign import NEUTRAL
from cnseg.report import style, tracks, views, words
from cnseg.report.views import CohortView, Report, SampleView

_INCHES, _DPI = (10, 6.6), 200
_LEFT, _WIDTH = 0.07, 0.87
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.5,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), style.MUTED),
    **dict.fromkeys(("text.color", "axes.labelcolor"), style.INK),
    "text.parse_math": False,  # a name may hold $
    "pdf.fonttype": 42,  # text stays text, as journals ask
    "savefig.dpi": _DPI,
}
_MOST_NAMED_ROWS, _LONGEST_NAME, _MOST_RULED = 35, 28, 100
#: A close-up shows this many bases, or the event's own length, on either side of it.
_CONTEXT = 1_500_000


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "\u2026"


def _page(title: str, subtitle: str) -> Figure:
    figure = Figure(_INCHES)
    figure.text(_LEFT, 0.955, _cut(title, 80), size=13, weight="bold")
    figure.text(_LEFT, 0.925, subtitle, size=9, color=style.MUTED)
    return figure


def _close_up(figure: Figure, report: Report, sample: SampleView, width: float) -> None:
    """Draw the surroundings of the strongest event."""
    event = next((event for event in sample.events if not event.broad), sample.events[0])
    x0, x1 = report.event_span(event)
    margin, chromosome = max(_CONTEXT, x1 - x0), report.layout.chromosome(x0)
    low, high = report.layout.edges[chromosome : chromosome + 2]
    span = max(x0 - margin, low, sample.calls["x0"].iloc[0]), min(x1 + margin, high, sample.calls["x1"].iloc[-1])
    axes = figure.add_axes((_LEFT, 0.21, width, 0.2))
    tracks.draw_profile(axes, report, sample, span)
    axes.set_title(_cut(event.label, 50))
    tracks.draw_genes(figure.add_axes((_LEFT, 0.005, width, 0.135)), report, span)


def _event_list(figure: Figure, sample: SampleView, left: float) -> None:
    figure.text(left, 0.423, "Main events" if sample.events else "No gain or loss was called", size=8.5, weight="bold")
    for number, event in enumerate(sample.events):
        y, colour = 0.39 - 0.028 * number, style.SEGMENT_COLOURS[event.level + NEUTRAL]
        amount = f"{event.log2:+.2f} log2" if np.isnan(event.copy_number) else f"CN {event.copy_number:.0f}"
        figure.text(left, y, "\u25a0", color=colour, size=tracks.SMALL_TEXT)
        figure.text(left + 0.013, y, f"{_cut(event.label, 34)}, {amount}", size=tracks.SMALL_TEXT)


def sample_figure(report: Report, sample: SampleView) -> Figure:
    """Draw a sample's genome, its strongest event, its purity fits and its main events."""
    figure = _page(sample.name, words.headline(sample.row))
    if sample.row.get("qc", "pass") != "pass":
        verdict = textwrap.shorten(next(words.qc_words(sample.row)), 170)
        figure.text(_LEFT, 0.9, verdict, size=tracks.SMALL_TEXT, color=style.SEGMENT_COLOURS[-1])
    if sample.calls.empty:
        return figure
    axes = figure.add_axes((_LEFT, 0.53, _WIDTH, 0.3))
    tracks.draw_profile(axes, report, sample, (sample.calls["x0"].iloc[0], sample.calls["x1"].iloc[-1]))
    focal = [(sum(report.event_span(event)) / 2, event.log2, event.name) for event in sample.events if not event.broad]
    tracks.label_places(axes, focal, [event.level for event in sample.events if not event.broad], above=True)
    figure.text(_LEFT + _WIDTH, 0.47, words.sex_words(sample.row), size=6, color=style.MUTED, ha="right")
    keys = [Line2D([], [], color=colour, linewidth=3) for colour in style.SEGMENT_COLOURS]
    names = [name.replace("_", " ") for name in CALL_NAMES]
    options = {"frameon": False, "fontsize": tracks.SMALL_TEXT, "handlelength": 1, "columnspacing": 1.2}
    figure.legend(keys, names, loc="center right", bbox_to_anchor=(_LEFT + _WIDTH + 0.01, 0.93), ncols=5, **options)
    if sample.events:
        _close_up(figure, report, sample, 0.33 if sample.fits else 0.58)
    if sample.fits:
        tracks.draw_landscape(figure.add_axes((0.51, 0.09, 0.2, 0.32)), sample)
    _event_list(figure, sample, 0.74 if sample.events or sample.fits else _LEFT)
    return figure


def cohort_figure(report: Report, cohort: CohortView) -> Figure:
    """Draw the frequency of gains and losses, with the recurrent regions, above a heat map of the samples."""
    figure = _page(report.title, f"{len(report.samples)} samples, {cohort.counted} of them in the frequencies")
    named, span = len(cohort.order) <= _MOST_NAMED_ROWS, (cohort.edges[0], cohort.edges[-1])
    names = [_cut(report.samples[number].name, _LONGEST_NAME) for number in cohort.order] if named else []
    left = max(_LEFT, 0.015 + 0.0056 * max(map(len, names), default=0))
    top = figure.add_axes((left, 0.58, 0.92 - left, 0.26))
    tracks.genome_axis(top, report.layout, span)
    for level, shares in ((1, cohort.gained), (-1, cohort.lost)):
        top.stairs(level * shares, cohort.edges, fill=True, color=style.HEAT_COLOURS[NEUTRAL + level])
    reach = max(0.1, 1.05 * cohort.gained.max(), 1.05 * cohort.lost.max())
    top.set(ylim=(-reach, reach), ylabel="Samples with loss | gain", xticks=[], xlabel="")
    top.spines["bottom"].set_visible(False)
    top.yaxis.set_major_formatter(lambda share, _: PercentFormatter(1, 0).format_pct(abs(share), 1))
    for level, shares in ((1, cohort.gained), (-1, cohort.lost)):
        if report.regions is None:
            break
        regions = report.regions[(report.regions["level"] == level) & (report.regions["label"] != "")]
        x = (regions["x0"] + regions["x1"]).to_numpy() / 2
        y = level * shares[np.clip(np.searchsorted(cohort.edges, x) - 1, 0, len(shares) - 1)]
        tracks.label_places(top, list(zip(x, y, regions["label"], strict=True)), [level] * len(x), above=level > 0)
    bottom = figure.add_axes((left, 0.07, 0.92 - left, 0.43))
    colours = LinearSegmentedColormap.from_list("change", style.HEAT_COLOURS).with_extremes(bad=style.RULE)
    limits = {"vmin": -views.HEAT_LIMIT, "vmax": views.HEAT_LIMIT, "extent": (*span, len(cohort.order), 0)}
    image = bottom.imshow(cohort.heat, colours, aspect="auto", interpolation="nearest", zorder=1, **limits)  # type: ignore[arg-type]
    if not tracks.genome_axis(bottom, report.layout, span) and len(report.layout.keys) < _MOST_RULED:
        bottom.vlines(report.layout.edges, 0, len(cohort.order), style.MUTED, linewidth=0.3)
    bottom.set_yticks(np.arange(len(names)) + 0.5, names, size=tracks.SMALL_TEXT - 1)
    bottom.set(ylabel="" if named else "Samples, most altered first", ylim=(len(cohort.order), 0))
    bar = figure.colorbar(image, figure.add_axes((0.93, 0.07, 0.01, 0.2)), ticks=[-1, 0, 1], label="log2 change")
    bar.outline.set_visible(False)
    return figure


def _figures(report: Report, most: int) -> Iterator[tuple[str, Figure]]:
    """Yield each figure with a file name, which is numbered since two names may differ only in what is left out."""
    if report.cohort:
        yield "cohort.png", cohort_figure(report, report.cohort)
    for number, sample in enumerate(report.samples[:most], 1):
        yield f"{number:03}_{re.sub(r'[^A-Za-z0-9_.-]+', '_', sample.name)[:80]}.png", sample_figure(report, sample)
    if not report.samples:
        yield "empty.png", _page(report.title, "There are no samples.")


def write_figures(
    report: Report, most: int, pdf: Path | None = None, png: Path | None = None, folder: Path | None = None
) -> None:
    """Draw the cohort and the first `most` samples into a PDF and a folder of PNGs, and the first figure into `png`."""
    with ExitStack() as stack:
        stack.enter_context(matplotlib_style.context(["default", _STYLE]))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Glyph .* missing")  # such letters of a name are drawn as boxes
        undated = dict.fromkeys(("CreationDate", "Creator", "Producer"))
        pages = stack.enter_context(PdfPages(pdf, metadata=undated)) if pdf else None
        for name, figure in _figures(report, most):
            if pages:
                pages.savefig(figure)
            if targets := [path for path in (png, folder and folder / name) if path]:
                figure.savefig(targets[0], format="png", metadata={"Software": None})
                for copy in targets[1:]:
                    shutil.copyfile(targets[0], copy)
            png = None
            if not (pages or folder):
                break
