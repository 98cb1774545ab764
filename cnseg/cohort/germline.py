"""Telling inherited variants and artefacts from somatic events.

Tumours break their DNA at different places. An inherited variant or a run of bad probes has the same ends in everyone,
more often than the spacing of the probes explains, and is often a gain in some samples and a loss in others.
"""

import numpy as np

from cnseg.cohort.axis import Axis
from cnseg.cohort.events import SIGNS, Events, touching
from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.stats import benjamini_hochberg

SHARED, TWO_WAY = "shared_breakpoints", "gains_and_losses"
#: A pattern needs this many samples, and to pass this false discovery rate.
MIN_CARRIERS, MAX_FDR = 3, 0.01
#: In multiples of `Axis.small`: the longest variant, as long repeats give; the longest that one shared end gives away;
#: and the distance over which somatic breakpoints scatter at the least.
MAX_SIZE, ONE_END_SIZE, SCATTER = 4, 0.4, 0.4
#: A place goes both ways if the other direction has this fraction of an event's own carriers.
TWO_WAY_FRACTION = 0.2
#: Gaps between probes are usual up to this quantile.
USUAL_GAPS = 0.75
#: Noise moves some carriers' ends, so all the short events of a place go if this fraction of them do.
VARIANT_FRACTION = 1 / 3


def _more_than_chance(count: Ints, mean: Floats) -> Bools:
    """Test each count against a Poisson's upper tail, bounded by the geometric series from its first term."""
    log_factorials = np.cumsum(np.log(np.arange(count.max(initial=0) + 1).clip(1)))
    mean = np.clip(mean, 1e-9, np.maximum(count, 1e-9))
    p_values = np.exp(count * np.log(mean) - mean - log_factorials[count]) / (1 - mean / (count + 1))
    return benjamini_hochberg(np.where(count > mean, p_values, 1) * count.size) <= MAX_FDR


def _shared(place: Ints, sample: Ints, gap: Floats, scatter: float) -> Bools:
    """Tell which breakpoints more samples have than fall between two probes when those close by are scattered."""
    places, site = np.unique(place, return_inverse=True)
    carriers = np.bincount(np.unique(sample * places.size + site) % max(places.size, 1), minlength=places.size)
    near = touching(places, places + 1, places - int(scatter), places + int(scatter) + 1, carriers)
    chance = np.bincount(site, np.minimum(gap / scatter, 1)) / np.bincount(site)
    return ((carriers >= MIN_CARRIERS) & _more_than_chance(carriers - 1, (near - 1) * chance))[site]


def inherited(events: dict[int, Events], axis: Axis) -> dict[int, dict[str, Bools]]:
    """Return, by direction, the events that each reason sets aside."""
    short = {sign: events[sign].length <= MAX_SIZE * axis.small for sign in SIGNS}
    gains, losses = (events[sign][short[sign]] for sign in SIGNS)
    sample, start, end, start_gap, end_gap = (
        np.append(getattr(gains, name), getattr(losses, name))
        for name in ("sample", "start", "end", "start_gap", "end_gap")
    )
    gained, length, middle = np.arange(sample.size) < len(gains), end - start, (start + end) // 2

    def over(rows: Bools) -> Ints:
        return touching(start[rows], end[rows], middle, middle + 1)

    # Where probes are unusually sparse the genome is a repeat, which varies, so that excuses one shared end at most.
    gaps = np.append(start_gap, end_gap)
    usual_gap = np.quantile(gaps[np.isfinite(gaps)], USUAL_GAPS) if np.isfinite(gaps).any() else np.inf
    either, both, scatter = np.zeros(sample.size, bool), np.ones(sample.size, bool), SCATTER * axis.small
    for place, gap in ((start, start_gap), (end, end_gap)):
        either |= _shared(place, sample, gap, scatter)
        both &= _shared(place, sample, np.where(np.isinf(gap), gap, np.minimum(gap, usual_gap)), scatter)
    shared = both | (either & (length <= ONE_END_SIZE * axis.small))
    up, down = over(gained), over(~gained)
    own, opposite = np.where(gained, up, down), np.where(gained, down, up)
    usual = np.where(gained, losses.length.sum(), gains.length.sum()) / axis.length
    two_way = (opposite >= np.maximum(MIN_CARRIERS, TWO_WAY_FRACTION * own)) & _more_than_chance(opposite, usual)
    shared |= ~two_way & (over(shared | two_way) >= np.maximum(MIN_CARRIERS, VARIANT_FRACTION * (up + down)))

    def spread(rows: Bools, sign: int) -> Bools:
        flags = short[sign].copy()
        flags[flags] = rows[gained == (sign > 0)]
        return flags

    return {sign: {SHARED: spread(shared, sign), TWO_WAY: spread(two_way, sign)} for sign in SIGNS}
