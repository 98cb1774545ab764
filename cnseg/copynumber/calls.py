"""From each segment's change to its call and copy number."""

from dataclasses import dataclass, replace

import numpy as np

from cnseg.copynumber.fit import SURE, PurityFit, Solution
from cnseg.copynumber.likelihood import LEAST_RATIO, spread
from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.specs.call import CallOptions

#: A change of any size is called at this many of its standard errors, since it is the best of many that noise offers.
#: Under a purity it takes more: what is not a whole copy is then either a subclone or noise, and noise is commoner.
CALL_ERRORS, SUBCLONE_ERRORS = 4.0, 5.5
#: Under a purity, a change is also called if one whole copy describes it in this many nats fewer than none does.
WHOLE_COPY = 2.5
#: Long segments of one copy number still differ by this much in log2.
LEAST_ERROR = 0.02
#: A segment is subclonal if it misses a whole number by this many copies and by this many SDs.
MISS_COPIES, MISS_ERRORS = 0.2, 3.0
#: Clonal segments scatter this much about their level, as a ratio.
SCATTER = 0.01
#: Nats for each copy further from the baseline: of two counts that fit a noisy segment, the nearer is likelier.
FURTHER = 1.2


@dataclass(frozen=True)
class SegmentCalls:
    """`call` runs from -2 (deep loss) to 2 (amplification). Copies are NaN where they are not known."""

    call: Ints
    copy_number: Floats
    copies: Floats
    subclonal: Bools


def _directions(
    change: Floats, error: Floats, one_copy: Floats | float, compression: float, options: CallOptions
) -> Ints:
    """Return -1, 0 or 1 for each change. `one_copy` is the ratio that a copy adds; NaN with no purity."""
    errors = np.where(np.isnan(one_copy), CALL_ERRORS, SUBCLONE_ERRORS)
    plain = np.abs(change) >= np.maximum(options.min_change, errors * error)
    level = compression * np.log2(np.maximum(1 + np.sign(change) * one_copy, LEAST_RATIO))
    saved = (change**2 - (change - level) ** 2) / (2 * (error**2 + LEAST_ERROR**2))
    return (np.sign(change) * (plain | (saved >= WHOLE_COPY))).astype(np.int64)


def _without_purity(change: Floats, error: Floats, germline: Floats, options: CallOptions) -> SegmentCalls:
    """Grade the calls by their log2. Only a neutral segment has a copy number, which is the germline's."""
    direction = _directions(change, error, np.nan, 1.0, options)
    extreme = (change >= options.amplification_log2) | (change <= options.deep_loss_log2)
    copies = np.where(direction == 0, germline, np.nan)
    return SegmentCalls(direction * (1 + extreme), copies, copies, np.zeros(len(change), dtype=bool))


def _with_purity(
    change: Floats, error: Floats, germline: Floats, fit: Solution, compression: float, options: CallOptions
) -> SegmentCalls:
    """Grade the calls by their copies, or by their log2 where the germline's copies are not known."""
    step, baseline_copies = fit.step, fit.baseline_copies
    # One germline copy halves both the neutral copy number and the ratio that a copy is a share of.
    neutral = baseline_copies * germline / 2
    per_ratio = germline / 2 / step
    ratio = np.exp2((change / compression).clip(-30, 30))
    copies = np.maximum(neutral + (ratio - 1) * per_ratio, 0)
    sd = spread(np.maximum(ratio, 0.1), error / compression, SCATTER) * per_ratio

    direction = _directions(change, error, 2 * step / np.maximum(germline, 1), compression, options)
    # A man's X in a triploid tumour is as near its baseline with one copy as with two.
    direction[(neutral % 1 == 0.5) & (np.abs(copies - neutral) < 1)] = 0
    on_neutral = (direction == 0) & (neutral % 1 == 0)
    nearest = np.rint(copies - direction * np.minimum(FURTHER * sd**2, 0.25))
    # What lies within its error of the next whole number is that number, rather than a subclone.
    following = np.trunc(neutral + direction)
    clonal = (nearest == neutral) & (np.abs(copies - following) <= np.minimum(MISS_ERRORS * sd, 0.75))
    copy_number = np.where(on_neutral, neutral, np.where(clonal, following, nearest)) + 0.0
    miss = np.abs(copies - copy_number)
    off_lattice = (miss >= MISS_COPIES) & (miss >= MISS_ERRORS * sd)
    subclonal = (direction != 0) & (off_lattice | (copy_number == neutral))

    amplified = copy_number >= options.amplification_fold * np.maximum(neutral, 1 + (baseline_copies > 1))
    extreme = np.where(direction > 0, amplified, copy_number <= options.deep_loss_copies)
    by_log2 = _without_purity(change, error, germline, options).call
    return SegmentCalls(
        np.where(np.isnan(germline), by_log2, direction * (1 + extreme)), copy_number, copies, subclonal
    )


def call_segments(
    change: Floats, error: Floats, germline: Floats, fit: PurityFit, compression: float, options: CallOptions
) -> SegmentCalls:
    """Call each change, given its standard error and its copies in the germline.

    An amplification or a deep loss on which the rivals of an ambiguous fit disagree is only a gain or a loss.
    """
    if np.isnan(fit.best.purity):
        return _without_purity(change, error, germline, options)
    fits = (fit.best, *fit.rivals) if fit.status == "ambiguous" else (fit.best,)
    best, *rivals = (_with_purity(change, error, germline, solution, compression, options) for solution in fits)
    agreed = np.average([calls.call == best.call for calls in (best, *rivals)], 0, [s.chance for s in fits])
    return replace(best, call=np.where(agreed >= SURE, best.call, np.sign(best.call)))
