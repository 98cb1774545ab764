"""The panels of the static figures."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from cnseg.core.arrays import Floats
from cnseg.genes.assign import NEUTRAL
from cnseg.report import style, views
from cnseg.report.layout import Layout
from cnseg.report.views import Report, SampleView

Span = tuple[float, float]
SMALL_TEXT = 7
#: A character's width, and a line's height, as shares of the font size.
_LETTER, _LINE = 0.66, 1.35
#: Segments narrower than this share of the axis get a marker, or they would vanish.
_NARROW = 0.004
_MOST_GENES = 45


def _points(axes: Axes) -> tuple[float, float]:
    """Return the width and height of a panel in points."""
    box = axes.get_position()
    page, points = axes.figure.bbox, 72 / axes.figure.dpi
    return box.width * page.width * points, box.height * page.height * points


def in_lanes(
    axes: Axes, labels: Iterable[tuple[float, str]], lanes: int, inside: bool = True
) -> list[tuple[float, int] | None]:
    """Find each label the first lane in which it is clear of the earlier ones, moving it `inside` the axis."""
    low, high = axes.get_xlim()
    taken: list[list[Span]] = [[] for _ in range(lanes)]
    places: list[tuple[float, int] | None] = []
    for x, text in labels:
        half = (len(text) + 0.4) * SMALL_TEXT * _LETTER / 2 * (high - low) / _points(axes)[0]
        x = min(max(x, low + half), high - half) if inside else x
        free = (at for at, lane in enumerate(taken) if all(x + half <= a or x - half >= b for a, b in lane))
        if (lane := next(free, None)) is not None:
            taken[lane].append((x - half, x + half))
        places.append(None if lane is None else (x, lane))
    return places


def genome_axis(axes: Axes, layout: Layout, span: Span) -> bool:
    """Label an axis by chromosome or, within one, in megabases. Return whether it is within one."""
    first, last = layout.chromosome(span[0]), layout.chromosome(span[1] - 1)
    axes.set_xlim(*span)
    if first == last:
        origin = layout.edges[first]
        ticks = np.asarray(
            MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values((span[0] - origin) / 1e6, (span[1] - origin) / 1e6)
        )
        ticks = ticks[(origin + ticks * 1e6 >= span[0]) & (origin + ticks * 1e6 <= span[1])]
        axes.set_xticks(origin + ticks * 1e6, [f"{tick:.9g}" for tick in ticks])
        axes.set_xlabel(f"Chromosome {layout.keys[first]} (Mb)")
        return True
    parts = zip(layout.keys, pairwise(np.clip(layout.edges, *span)), strict=True)
    wide = [(key, low, high) for key, (low, high) in parts if high - low > _NARROW * (span[1] - span[0])]
    for _, low, high in wide[1::2]:
        axes.axvspan(low, high, color=style.STRIPE, linewidth=0, zorder=0)
    labels = [((low + high) / 2, key) for key, low, high in wide]
    shown = [label for label, place in zip(labels, in_lanes(axes, labels, 1), strict=True) if place]
    axes.set_xticks([x for x, _ in shown], [key for _, key in shown])
    axes.tick_params(axis="x", length=0, labelsize=SMALL_TEXT)
    return False


def _scale(calls: pd.DataFrame, cloud: Floats, limits: Sequence[float]) -> Span:
    """Return a log2 range that holds the segments and nearly all probes, within the limits."""
    levels = calls["log2"].to_numpy()[(calls["level"] != 0) | (calls["log2"] > views.ABSENT)]
    reach = [*(levels - views.SCALE_MARGIN), *(levels + views.SCALE_MARGIN), 0]
    reach += np.quantile(cloud, [0.01, 0.99]).tolist() if len(cloud) else []
    return np.clip(np.nanmin(reach), limits[0], limits[1]), np.clip(np.nanmax(reach), limits[2], limits[3])


def _copy_axis(axes: Axes, sample: SampleView) -> None:
    low, high = axes.get_ylim()
    ticks: dict[float, str] = {}
    for copies, level in zip(*sample.copy_axis(), strict=True):
        if low <= level <= high and level - max(ticks, default=-np.inf) > SMALL_TEXT * (high - low) / _points(axes)[1]:
            ticks[level] = str(copies)
            axes.axhline(level, color=style.RULE, linewidth=0.4, zorder=0.5)
    if ticks:
        right = axes.secondary_yaxis("right")
        right.set_ticks(list(ticks), list(ticks.values()))
        right.set_ylabel("Tumour copies")


def draw_profile(axes: Axes, report: Report, sample: SampleView, span: Span) -> bool:
    """Draw probes and segments. What lies beyond the scale is a triangle at its edge."""
    zoomed = genome_axis(axes, report.layout, span)
    calls, probes = sample.calls[(sample.calls["x1"] > span[0]) & (sample.calls["x0"] < span[1])], sample.probes
    seen = np.arange(*np.searchsorted(probes.x, span))
    low, high = _scale(calls, probes.log2[seen], views.CHROMOSOME_SCALE if zoomed else views.GENOME_SCALE)
    pad = 0.03 * (high - low)
    axes.set_ylim(low - pad, high + pad)
    axes.set_ylabel("log2 ratio")
    axes.axhline(0, color=style.MUTED, linewidth=0.4, zorder=0.6)
    size = float(np.clip(70 / max(len(seen), 1) ** 0.42, 0.9, 3.5))
    for level, (tint, colour) in enumerate(zip(style.PROBE_COLOURS, style.SEGMENT_COLOURS, strict=True), -NEUTRAL):
        own = seen[probes.level[seen] == level]
        dots = probes.x[own], np.clip(probes.log2[own], low, high)
        axes.plot(*dots, "o", color=tint, markersize=size, markeredgewidth=0, rasterized=len(seen) > 5000, zorder=1)
        x0, x1, y = (calls[name].to_numpy()[calls["level"] == level] for name in ("x0", "x1", "log2"))
        axes.hlines(np.clip(y, low, high), x0, x1, colour, linewidth=2, zorder=3)
        middle, narrow = (
            (np.maximum(x0, span[0]) + np.minimum(x1, span[1])) / 2,
            x1 - x0 < _NARROW * (span[1] - span[0]),
        )
        for marker, rows in (("o", narrow & (low <= y) & (y <= high) & (level != 0)), ("^", y > high), ("v", y < low)):
            dots = middle[rows], np.clip(y[rows], low, high)
            axes.plot(*dots, marker, color=colour, markersize=3 if marker == "o" else 5.5, markeredgewidth=0, zorder=4)
    _copy_axis(axes, sample)
    return zoomed


def label_places(axes: Axes, labels: Sequence[tuple[float, float, str]], levels: Sequence[int], above: bool) -> None:
    """Write labels above or below the panel, each coloured by its level and with a line to its point."""
    side, edge = (1, 1) if above else (-1, 0)
    places = in_lanes(axes, [(x, text) for x, _, text in labels], 3, inside=False)
    for (x, y, text), level, place in zip(labels, levels, places, strict=True):
        if place:
            height = edge + side * (place[1] + 0.3) * SMALL_TEXT * _LINE / _points(axes)[1]
            line = {"arrowstyle": "-", "color": style.MUTED, "linewidth": 0.4, "shrinkA": 0, "alpha": 0.6}
            axes.annotate(
                text,
                (x, np.clip(y, *axes.get_ylim())),
                (place[0], height),
                textcoords=("data", "axes fraction"),
                arrowprops=line,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},
                color=style.HEAT_COLOURS[-1 if level > 0 else 0],
                fontsize=SMALL_TEXT,
                ha="center",
                va="bottom" if side > 0 else "top",
                zorder=9 - place[1],
            )


def draw_genes(axes: Axes, report: Report, span: Span, lanes: int = 4) -> None:
    """Draw cytobands, and under them the genes; where those are many, only the notable ones."""
    axes.set_xlim(*span)
    axes.set_ylim(lanes + 1.2, 0)
    axes.set_axis_off()
    if (bands := report.layout.bands) is not None:
        bands = bands[(bands["x1"] > span[0]) & (bands["x0"] < span[1])]
        x0, x1 = np.clip(bands[["x0", "x1"]].to_numpy().T, *span)
        axes.barh(0.45, x1 - x0, 0.7, x0, color=bands["stain"].map(style.STAINS), edgecolor=style.MUTED, linewidth=0.3)
        for low, high, band, stain in zip(x0, x1, bands["band"], bands["stain"], strict=True):
            if (high - low) / (span[1] - span[0]) * _points(axes)[0] > len(band) * SMALL_TEXT * _LETTER:
                ink = "white" if stain in ("gpos75", "gpos100") else style.INK
                axes.text((low + high) / 2, 0.48, band, color=ink, fontsize=SMALL_TEXT - 1, ha="center", va="center")
    genes = report.genes[(report.genes["x1"] > span[0]) & (report.genes["x0"] < span[1])]
    genes = genes[genes["notable"] | (len(genes) <= _MOST_GENES)].sort_values("notable", ascending=False, kind="stable")
    middles = (np.maximum(genes["x0"], span[0]) + np.minimum(genes["x1"], span[1])) / 2
    places = in_lanes(axes, zip(middles, genes["gene"], strict=True), lanes)
    for gene, place in zip(genes.to_dict("records"), places, strict=True):
        if place:
            y, colour = 1.15 + place[1], style.INK if gene["notable"] else style.MUTED
            axes.plot([gene["x0"], gene["x1"]], [y, y], color=colour, linewidth=1.6, marker="|", markersize=1.6)
            weight = "bold" if gene["notable"] else "normal"
            axes.text(
                place[0],
                y + 0.15,
                gene["gene"],
                color=colour,
                size=SMALL_TEXT - 1,
                weight=weight,
                ha="center",
                va="top",
            )


def draw_landscape(axes: Axes, sample: SampleView) -> None:
    """Draw how well each purity and ploidy fits, with the chosen fit and its rivals."""
    if sample.landscape is not None:
        points = sample.landscape.sort_values("cost", ascending=False, kind="stable")
        colours = LinearSegmentedColormap.from_list("cost", style.COST_COLOURS)
        axes.scatter(
            points["purity"],
            points["ploidy"],
            11,
            points["cost"],
            cmap=colours,
            vmin=0,
            vmax=views.COST_LIMIT,
            linewidths=0,
        )
    for number, fit in enumerate(sample.fits):
        axes.plot(
            fit.purity,
            fit.ploidy,
            "o",
            markersize=8,
            markerfacecolor="none",
            color=style.MUTED if number else style.INK,
        )
        axes.annotate(
            "rival" if number else "chosen",
            (fit.purity, fit.ploidy),
            (0, -12 if number else 6),
            textcoords="offset points",
            size=SMALL_TEXT,
            ha="center",
        )
    highest = max([6, *(fit.ploidy for fit in sample.fits)])
    axes.set(xlim=(0, 1.04), ylim=(0.5, 1.14 * highest), xlabel="Purity", ylabel="Ploidy")
    axes.set_title("Purity fits (darker is better)")
