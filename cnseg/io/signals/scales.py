"""What a sample's values are: ratios on some scale, counts or depths. Where they cannot show it, the user is asked."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cnseg.core.arrays import Floats
from cnseg.core.signal import Signal
from cnseg.errors import InputError

#: A sample is judged by at most this many values. A failed one, with hardly any, must not stop its cohort.
_LOOKED_AT, _ENOUGH = 20_000, 30
#: Linear ratios centre on 1, whereas the median log2 of even one chromosome is seldom above a one-copy gain's 0.58.
_LINEAR_MEDIAN = 0.75
#: No ratio or copy number has a median above this, on any scale.
_DEPTH_MEDIAN = 10
#: As log2, this median would be a millionfold.
_IMPOSSIBLE_LOG2 = 20
#: CNVkit stores no coverage as a log2 of -20.
_NO_COVERAGE = -19.5
#: Depth by the base is averaged over windows of this size.
_WINDOW = 10_000


def _looked_at(bins: pd.DataFrame) -> Floats:
    values = bins["value"].to_numpy()[:: 1 + len(bins) // _LOOKED_AT]
    return values[np.isfinite(values)]


def _is_whole(values: Floats) -> bool:
    return bool(np.all(values == np.floor(values)))


def _has_negatives(values: Floats) -> bool:
    """Arrays give a few negative copy numbers, so it takes more than a few to show a log scale."""
    return bool(np.count_nonzero(values < 0) > 0.01 * len(values))


def _looks_linear(values: Floats) -> bool:
    if not len(values):
        return False
    median, distinct = np.median(values), len(np.unique(values))
    around_one = median >= _LINEAR_MEDIAN and distinct > 1 and np.mean(values < 0.15) < 0.25
    return bool(
        median > _DEPTH_MEDIAN or around_one or (_is_whole(values) and distinct > 4 and not _has_negatives(values))
    )


def _asking(signal: Signal, finding: str, choices: str) -> InputError:
    return InputError(
        f"the values of {signal.sample!r} {finding}. Say what they are with --scale {choices}.", signal.source
    )


def _is_runs(bins: pd.DataFrame, values: Floats) -> bool:
    """Tell runs of equal depth, as from bedtools genomecov, from bins: neighbours touch and never have one value."""
    start, end, value = (bins[name].to_numpy()[:_LOOKED_AT] for name in ("start", "end", "value"))
    touching, widths = start[1:] == end[:-1], end - start
    uneven = len(widths) > 2 and np.mean(widths == np.sort(widths)[len(widths) // 2]) < 0.9 and widths.min() < 10
    return bool(_is_whole(values) and uneven and touching.mean() > 0.3 and not np.any(touching & (np.diff(value) == 0)))


def _in_windows(bins: pd.DataFrame) -> pd.DataFrame:
    """Average runs of depth over fixed windows, up to each chromosome's last run. What no run covers has depth 0."""
    parts = []
    for chrom, runs in bins.sort_values("start").groupby("chrom"):
        start, end = runs["start"].to_numpy(), runs["end"].to_numpy()
        bases = np.concatenate([[0], np.cumsum(np.nan_to_num(runs["value"].to_numpy()) * (end - start))])
        edges = np.arange(0, end.max() + _WINDOW, _WINDOW)
        below = np.interp(edges, np.column_stack([start, end]).ravel(), np.repeat(bases, 2)[1:-1])
        parts.append(
            pd.DataFrame({"chrom": chrom, "start": edges[:-1], "end": edges[1:], "value": np.diff(below) / _WINDOW})
        )
    return pd.concat(parts, ignore_index=True).astype({"chrom": bins["chrom"].dtype})


def _of_track(signal: Signal, values: Floats) -> str:
    """WIG, bedGraph and mosdepth files have no header, and hold reads more often than ratios."""
    if _has_negatives(values[values != -1]) or not len(values):  # -1 is the unknown of a GC track given by mistake
        return "log2"
    covered, widths = values[values > 0], np.diff(signal.bins[["start", "end"]].to_numpy()[:_LOOKED_AT]).ravel()
    if not len(covered):
        return "counts"
    if np.median(covered) <= _DEPTH_MEDIAN:
        raise _asking(signal, "may be depths or ratios", "depth, counts, ratio, copies or log2")
    if not _is_whole(values):
        return "depth"
    if np.mean(widths == np.sort(widths)[len(widths) // 2]) < 0.9 - 1 / len(widths):
        raise _asking(signal, "may be counts or depths", "counts or depth")
    return "counts"


def _cnvkit_coverage(signal: Signal, values: Floats, given: str | None) -> bool:
    """Tell a coverage .cnn from an old .cnr, which has the same columns. Only a .cnr mixes the classes of bins."""
    off = (signal.bins["class"] == "off").to_numpy()
    if given or "gc" in signal.bins or off.any():
        return given in ("depth", "counts") if given else "gc" in signal.bins or bool(off.all())
    covered = values[values > _NO_COVERAGE]
    if len(covered) and abs(np.median(covered)) < 1:
        raise _asking(signal, "may be log2 of depths or of ratios", "depth or log2")
    return True


def _check(signal: Signal, values: Floats, scale: str, by_user: bool) -> None:
    if scale in ("log2", "log10"):
        if _looks_linear(values) and (not by_user or np.median(values) > _IMPOSSIBLE_LOG2):
            finding = f"do not look like {scale} ratios: few are negative and their median is {np.median(values):.4g}"
            raise _asking(
                signal, finding, "ratio, copies, counts or depth" + f" (or {scale}, if they are)" * (not by_user)
            )
    elif np.any(signal.bins["value"] < 0) if scale in ("counts", "depth") else np.mean(values < 0) > 0.2:
        raise _asking(signal, f"are sometimes negative, so they cannot be {scale}", "log2 or log10")


def with_scale(signal: Signal, given: str | None) -> Signal:
    """Settle the scale of a signal whose own is what its format says: a scale, `cnvkit`, `track` or empty."""
    bins, values, scale = signal.bins, _looked_at(signal.bins), given or signal.scale or "log2"
    if signal.scale == "cnvkit":
        scale = given or "log2"
        if _cnvkit_coverage(signal, values, given):
            log2 = bins["value"].to_numpy()
            _check(signal, values, "log2", by_user=True)
            bins, scale = bins.assign(value=np.where(log2 <= _NO_COVERAGE, 0, np.exp2(log2.clip(max=64)))), "depth"
    elif signal.scale == "track" and given in (None, "depth") and not _has_negatives(values) and _is_runs(bins, values):
        bins, scale = _in_windows(bins), "depth"
    elif scale == "track":
        scale = _of_track(signal, values)
    settled = replace(signal, bins=bins, scale=scale)
    if len(values) >= min(_ENOUGH, (len(bins) + 1) // 2):
        _check(settled, values, scale, by_user=given is not None)
    return settled
