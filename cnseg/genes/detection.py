"""The smallest change of one gene that a sample could have shown, in log2 and in copies."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.profile import Profile
from cnseg.specs.call import CallOptions

#: A change is kept only if it beats the best that noise offers anywhere among n probes, about sqrt(2 ln n) standard
#: errors. It does so nine times in ten if it is this many more.
MARGIN_SDS = 2.0
#: The segmenters take a lone probe for an outlier, and often a pair too.
LEAST_PROBES = 3


def detectable_log2(profile: Profile, first: Ints, count: Ints) -> Floats:
    """Return the smallest log2 change, confined to each run of probes, that would be called; NaN if none would."""
    limit = np.full(len(first), np.nan)
    if (enough := count >= LEAST_PROBES).any():
        errors = profile.noise.errors(first[enough], first[enough] + count[enough])
        limit[enough] = (math.sqrt(2 * math.log(len(profile))) + MARGIN_SDS) * errors
    return np.maximum(limit, CallOptions.min_change)


@dataclass(frozen=True)
class Tumour:
    """What turns log2 into copies. `purity` is NaN if it is unknown."""

    purity: float
    compression: float
    baseline_copies: float
    sex: str | None

    @classmethod
    def of(cls, row: Mapping[str, Any] | None) -> "Tumour":
        """Take a row of a sample table."""
        known = {name: value for name, value in (row or {}).items() if value is not None and value == value}
        return cls(
            known.get("purity", math.nan),
            known.get("compression", 1),
            known.get("baseline_copies", 2),
            known.get("sex"),
        )

    def folds(self, log2: Floats) -> tuple[Floats, Floats]:
        """Return the shares by which the DNA must rise, and fall, to move the ratio this far."""
        return np.exp2(log2 / self.compression) - 1, 1 - np.exp2(-log2 / self.compression)

    def copies(self, log2: Floats, dose: Floats) -> tuple[Floats, Floats]:
        """Return the tumour copies gained, and lost, that move the ratio this far. `dose` is 1/2 on a male's X."""
        total = dose * (self.baseline_copies + 2 * (1 - self.purity) / self.purity)
        rise, fall = self.folds(log2)
        return rise * total, fall * total


def finding(call: str | None, limit: float, gain: float, loss: float, present: float, tumour: Tumour) -> str:
    """Say in words what a gene's call rules out. `present` is the number of copies that could be lost."""
    if call is None:
        return "not measured"
    if call != "neutral":
        return call.replace("_", " ")
    if math.isnan(limit):
        return "could not be seen: too few probes for a change of this gene alone"
    if math.isnan(tumour.purity):
        rise, fall = (float(fold[0]) for fold in tumour.folds(np.array([limit])))
        needs = {"doubling of the copies": rise, "deep loss": fall}
        parts = (
            f"a {event} would need {math.ceil(100 * share)}% tumour cells" if share < 1 else f"a {event} would not"
            for event, share in needs.items()
        )
        return f"no change seen, but purity is unknown: to show, {' and '.join(parts)}"
    if gain <= 1:
        return "neutral: one copy gained or lost would be seen"
    if loss > present:
        return f"a deep loss could not be seen; a gain of {math.ceil(gain)} copies or more would be seen"
    return f"neutral: it would take {math.ceil(gain)} copies gained, or {math.ceil(loss)} lost, to be seen"
