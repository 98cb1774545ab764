"""The sex of a sample and of its reference, and what they make neutral on X and Y."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cnseg.core.arrays import Bools, Floats
from cnseg.core.genome import SEX_CHROMOSOMES, Kind
from cnseg.core.segments import Segments
from cnseg.core.stats import weighted_quantiles

#: Where an unaltered X sits, in uncompressed log2 from the autosomes, for each sex of sample and of reference.
#: A reference pooled from both sexes has about one and a half.
X_LEVELS = {
    ("XX", "XX"): 0.0,
    ("XY", "XY"): 0.0,
    ("XY", "XX"): -1.0,
    ("XX", "XY"): 1.0,
    ("XX", None): 0.415,
    ("XY", None): -0.585,
}
#: The median of X or Y strays this far from its level, since their probes behave less well than the autosomes'.
STRAY = 0.1
#: Platforms show between these shares of the difference between one X and two.
LEAST_SHOWN, MOST_SHOWN = 0.55, 1.2
#: Y is absent below the first of these and present above the second. Seen against two copies, it sits at -1.
Y_ABSENT, Y_PRESENT = -1.6, -0.5
#: Nats: for a ratio that an array shrank, a copy that the tumour gained or lost, a pooled reference, and no account.
SHRUNK, EVENT, POOLED, UNEXPLAINED = 2.0, 2.5, 3.0, 7.0
#: One sex must win by this many nats.
MARGIN = 1.5
#: With no build, a segment this close to a tip of X or Y may be pseudoautosomal, as in most mammals.
TIP = 3_500_000


@dataclass(frozen=True)
class Sex:
    """`x` and `y` are where the germline X and Y sit, in uncompressed log2 from the autosomes.

    `contradicted` says that the data speak against a sex that was given.
    """

    sample: str | None = None
    reference: str | None = None
    x: float = 0.0
    y: float = 0.0
    contradicted: bool = False

    def germline(self, key: str) -> float:
        """Return a chromosome's copies in the sample's normal cells, or NaN if that is not known."""
        if key not in {"X", "Y"}:
            return np.nan if key == "M" else 2.0
        return float(self.sample.count(key)) if self.sample else np.nan

    def offset(self, key: str) -> float:
        """Return where a chromosome sits when it is unaltered."""
        return {"X": self.x, "Y": self.y}.get(key, 0.0)


def pseudoautosomal(levels: Segments, change: Floats, regions: Mapping[str, Sequence[tuple[int, int]]] | None) -> Bools:
    """Tell which segments lie mostly where X and Y pair, and so have two copies in either sex.

    Without `regions`, they are the segments at a tip of X or Y that sit with the autosomes.
    """
    found = np.zeros(len(change), dtype=bool)
    for key in SEX_CHROMOSOMES:
        rows = np.flatnonzero(levels.on(key))
        start, end = levels.start[rows], levels.end[rows]
        if regions is not None:
            for first, last in regions.get(key, ()):
                found[rows] |= 2 * (np.minimum(end, last) - np.maximum(start, first)) > end - start
        elif len(rows) and end.max() > 4 * TIP:
            found[rows] = ((end <= TIP) | (start >= end.max() - TIP)) & (np.abs(change[rows]) < 2 * STRAY)
    return found


def median_on(key: Kind, levels: Segments, change: Floats, usable: Bools) -> float:
    """Return the median change along a chromosome, or NaN if it has no usable segment."""
    rows = levels.on(key) & usable
    return float(weighted_quantiles(change[rows], levels.size[rows], 0.5)[0]) if rows.any() else np.nan


def _misfit(difference: float) -> float:
    return 0.5 * (difference / STRAY) ** 2


def _explain_x(x: float, level: float, germline: int, step: float) -> tuple[float, float]:
    """Return the cost of the simplest account of X's median, and where it puts an unaltered X."""
    if np.isnan(x):
        return 0.0, level
    edges = (LEAST_SHOWN * level, MOST_SHOWN * level, level - 1.5 * STRAY, level + 1.5 * STRAY)
    shown = min(max(x, min(edges)), max(edges))
    accounts = [(min(_misfit(x - level), SHRUNK + _misfit(x - shown)), shown), (UNEXPLAINED, shown)]
    for gained in (-2, -1, 1, 2):
        if step and (ratio := 1 + gained * step * 2 / germline) > 0:
            accounts.append((EVENT * abs(gained) + _misfit(x - level - np.log2(ratio)), level))
    return min(accounts)


def _cost_of_no_y(y: float, reference: str | None) -> float:
    """On an array a missing Y is only faint, and against a reference without one it is noise about zero."""
    if y < Y_ABSENT:
        return 0.0
    if y < Y_PRESENT:
        return SHRUNK if reference == "XX" else SHRUNK / 4
    return EVENT if reference == "XX" and y < -Y_PRESENT else UNEXPLAINED


def _explain_y(y: float, sample: str, reference: str | None, normal_share: float) -> tuple[float, float]:
    """Return the cost of the simplest account of Y's median, and where it puts an unaltered Y."""
    if np.isnan(y):
        return 0.0, 0.0
    if sample == "XX":
        return _cost_of_no_y(y, reference), 0.0
    # A reference with two X has one Y (CNVkit's), two (plain counts), or none, and then the ratio's zero is arbitrary.
    level, lowest, highest = {"XY": (0.0, 0.0, 0.0), "XX": (-1.0, -1.0, np.inf), None: (0.0, 0.5, np.inf)}[reference]
    if lowest - 3 * STRAY <= y <= highest + 3 * STRAY:
        return 0.0, y
    explained = normal_share < 1 and y >= level + np.log2(max(normal_share, 1e-3)) - 5 * STRAY
    return (EVENT if explained else UNEXPLAINED if y < Y_ABSENT else 2 * EVENT), level


def infer_sex(x: float, y: float, step: float, copies: int, sample: str | None, reference: str | None) -> Sex:
    """Fill in the sexes that were not given, from the median changes on X and Y (NaN where there is none).

    The tumour has `copies` at its neutral level, and each adds `step` to the ratio; with no sign of a tumour it is 0.
    """
    accounts = []
    for (own, other), level in X_LEVELS.items():
        if reference in (None, other):
            x_cost, x_level = _explain_x(x, level, own.count("X"), step)
            y_cost, y_level = _explain_y(y, own, other, 1 - step * copies)
            pooled = other is None and not y > -Y_PRESENT  # a raised Y shows that the reference had less than one
            accounts.append(
                (x_cost + y_cost + POOLED * pooled, Sex(own, reference if np.isnan(x) else other, x_level, y_level))
            )
    accounts.sort(key=lambda account: account[0])
    cost, best = next(account for account in accounts if sample in (None, account[1].sample))
    rival_cost, rival = next(account for account in accounts if account[1].sample != best.sample)
    lead = rival_cost - cost
    if sample or lead >= MARGIN:
        return replace(best, contradicted=bool(lead < -EVENT))
    # With the sex unknown, X is altered only as far as it is under either.
    return Sex(None, reference, min(best.x, rival.x, key=lambda level: abs(x - level)) if np.isfinite(x) else 0.0)
