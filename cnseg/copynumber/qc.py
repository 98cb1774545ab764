"""Whether a sample can be trusted, and if not, why."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Limit:
    """A measure warns above `warn` and fails above `fail`."""

    measure: str
    warn: float
    fail: float
    reason: str


LIMITS = (
    Limit("noise", 0.5, 0.9, "noisy probes (SD {:.2f} in log2) hide small events"),
    Limit("waviness", 4.0, 10.0, "waves make long means {:.1f} times as uncertain as probe noise alone would"),
    Limit("missing_share", 0.25, 0.75, "{:.0%} of the probes have no value"),
    Limit("altered_share", 0.8, 1.0, "{:.0%} of the genome is altered, so the baseline may be misplaced"),
    Limit("segments", 5000, float("inf"), "{:,.0f} segments are more than a tumour has, so noise was probably cut up"),
)


def verdict(measures: Mapping[str, float], warnings: Iterable[str]) -> tuple[str, str | None]:
    """Return pass, warn or fail, and the reasons, the gravest first. A measure that is NaN raises no objection."""
    exceeded = [(limit, measures[limit.measure]) for limit in LIMITS if measures[limit.measure] > limit.warn]
    failures = [limit.reason.format(value) for limit, value in exceeded if value > limit.fail]
    doubts = [*(limit.reason.format(value) for limit, value in exceeded if value <= limit.fail), *warnings]
    return "fail" if failures else "warn" if doubts else "pass", "; ".join(failures + doubts) or None
