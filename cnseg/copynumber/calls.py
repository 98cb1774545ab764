"""From each segment's level to its call and copy number."""

from dataclasses import dataclass, replace

import numpy as np

from cnseg.copynumber.allelic import Allelic
from cnseg.copynumber.evidence import MIN_ERROR
from cnseg.copynumber.likelihood import ratio_sd
from cnseg.copynumber.purity import SURE
from cnseg.copynumber.sample_fit import SampleFit
from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.mixture import Mixture
from cnseg.specs.call import CallOptions

#: Every whole number this close to the ploidy is neutral. It is over a half, so near 3.5 both 3 and 4 are, and a
#: little more or less ploidy never moves the baseline from one to the other.
NEUTRAL_COPIES = 0.6
#: A change of any size is called at this many of its standard errors, since it is the best of many that noise offers.
#: Under a purity it takes more: what is not a whole copy is then either a subclone or noise, and noise is commoner.
CALL_ERRORS, SUBCLONE_ERRORS = 4.0, 5.5
#: Under a purity, a change is also called if its log likelihood as one whole copy is this much above that as none.
WHOLE_COPY = 2.5
#: A segment is subclonal if it misses a whole number by this many copies and by this many SDs.
MISS_COPIES, MISS_ERRORS = 0.2, 3.0
#: Clonal segments scatter this much about their level, as a ratio.
SCATTER = 0.01
#: Penalty for each copy further from the baseline: of two counts that fit a noisy segment, the nearer is likelier.
FURTHER = 1.2
#: An amplification or a deep loss must be one in fits that hold SURE of the probability, and also if
#: the tumour supplied this fraction of the DNA. At 0.4 an inherited duplication would pass.
GRADING_FRACTION = 0.45
#: The standard normal quantile of the ranges, and of the evidence against the next milder copy number.
SDS = 2.0


@dataclass(frozen=True)
class SegmentCalls:
    """`call` runs from -2 (deep loss) to 2 (amplification). Copies are NaN where they are not known.

    `baseline_copies` sit at `neutral` in log2, and `change` is measured from there. `excess` is the part of it that
    lies beyond every neutral copy number. `low` and `high` bound the copy number, over the fits and the noise.
    """

    call: Ints
    copy_number: Floats
    copies: Floats
    low: Floats
    high: Floats
    subclonal: Bools
    change: Floats
    excess: Floats
    neutral: float
    baseline_copies: int


def _reference(fit: SampleFit, mixture: Mixture) -> float:
    """Return the copies that gains and losses are measured from: the ploidy.

    A near-diploid tumour's trisomies stay gains however many they are, and most of a genome is never altered.
    """
    commonest = round(float(mixture.copies(fit.fit.neutral)))
    size, near = fit.segments.size, np.abs(mixture.copies(fit.level) - commonest) < 0.5
    if np.isnan(mixture.ploidy) or size[near].sum() + fit.fit.unlisted > (size.sum() + fit.fit.unlisted) / 2:
        return max(commonest, 1)
    return 2 if 1.5 <= mixture.ploidy <= 2.5 else max(mixture.ploidy, 1)


def _copies(fit: SampleFit, mixture: Mixture) -> tuple[Floats, Floats]:
    """Return each segment's copies as if the germline had two, and their SD."""
    ratio = np.exp2(((fit.level - fit.fit.neutral) / mixture.compression).clip(-30, 30))
    sd = ratio_sd(np.maximum(ratio, 0.1), fit.segments.error / mixture.compression, SCATTER) * (not fit.stated)
    return mixture.copies(fit.level), sd * mixture.dose(mixture.copies(fit.fit.neutral)) / mixture.purity


def _directions(fit: SampleFit, excess: Floats, one_copy: Floats | None, options: CallOptions) -> Ints:
    """Return -1, 0 or 1 for each segment. `one_copy` is the excess that the next whole copy number would have."""
    error, errors = fit.segments.error * (not fit.stated), CALL_ERRORS if one_copy is None else SUBCLONE_ERRORS
    least = options.min_change * (1 + (fit.germline == 1))  # the same cells move a single X twice as far
    called = np.abs(excess) >= np.maximum(least, errors * error)
    if one_copy is not None:
        called |= (excess**2 - (excess - one_copy) ** 2) / (2 * (error**2 + MIN_ERROR**2)) >= WHOLE_COPY
    return (np.sign(excess) * called).astype(np.int64)


def _without_purity(fit: SampleFit, neutral: float, baseline_copies: int, options: CallOptions) -> SegmentCalls:
    """Grade the calls by their log2. Only a neutral segment has a copy number, which is the germline's."""
    # What is seen of a Y that may not be there is noise.
    change = np.where(fit.segments.on("Y") & (fit.germline != 1), 0, fit.level - neutral)
    direction = _directions(fit, change, None, options)
    extreme = (change >= options.amplification_log2) | (change <= options.deep_loss_log2)
    copies, never = np.where(direction == 0, fit.germline, np.nan), np.zeros(len(change), dtype=bool)
    return SegmentCalls(
        direction * (1 + extreme), copies, copies, copies, copies, never, change, change, neutral, baseline_copies
    )


def _extreme(fit: SampleFit, mixture: Mixture, options: CallOptions) -> Ints:
    """Return 1 for an amplification and -1 for a deep loss, which must not rest on a low purity or on noise."""
    baseline, scale = round(_reference(fit, mixture)), fit.germline / 2
    copies, sd = _copies(fit, mixture)
    fraction = replace(mixture, ploidy=baseline).tumour_fraction
    least = scale * (baseline + (copies - baseline) * min(fraction / GRADING_FRACTION, 1))
    amplified = np.ceil(options.amplification_fold * np.maximum(baseline * scale, 1 + (baseline > 1)))
    deep = options.deep_loss_copies
    up = (least >= amplified - 0.5) & (scale * (copies - SDS * sd) > amplified - 1)
    return up.astype(np.int64) - ((least < deep + 0.5) & (scale * (copies + SDS * sd) < deep + 1))


def _ranges(fit: SampleFit) -> tuple[Floats, Floats]:
    """Return the fewest and the most copies under any of the fits, or at either end of the purity's interval."""
    each = [_copies(fit, mixture) for mixture in (*fit.mixtures, *fit.interval_ends)]
    copies, sd = np.array(each).swapaxes(0, 1) * fit.germline / 2
    # A whole number is in the range if it is within the error, or is the nearest.
    low, high = np.minimum(np.ceil(copies - SDS * sd), np.rint(copies)), np.maximum(copies + SDS * sd, np.rint(copies))
    return low.min(0).clip(0), np.floor(high).max(0).clip(0)


def _with_purity(fit: SampleFit, states: Allelic, options: CallOptions) -> SegmentCalls:
    """Grade the calls by their copies, or by their log2 where the germline's copies are not known."""
    mixture, reference = fit.mixture, _reference(fit, fit.mixture)
    by_log2 = _without_purity(fit, float(mixture.log2(round(reference))), round(reference), options)
    known, scale = fit.germline > 0, np.where(fit.germline == 1, 0.5, 1.0)
    # A man's X in a triploid tumour is as near its baseline with one copy as with two.
    fewest = np.maximum(np.floor(np.ceil(reference - NEUTRAL_COPIES) * scale), 1)
    most = np.ceil(np.floor(reference + NEUTRAL_COPIES) * scale)
    edge = fit.level.clip(mixture.log2(fewest / scale), mixture.log2(most / scale))
    excess = np.where(by_log2.change == 0, 0, fit.level - edge)
    following = np.where(excess > 0, most + 1, fewest - 1)
    direction = _directions(fit, excess, mixture.log2(following / scale) - edge, options)
    # The alleles' state settles what depth alone leaves in doubt, for a change or against one.
    by_state = np.sign(states.total - states.total.clip(fewest, most))
    settled = np.where(by_state == 0, states.imbalance >= 0, (states.imbalance == 1) & (by_state == np.sign(excess)))
    direction = np.where(settled, by_state, direction).astype(np.int64)

    copies, sd = (values * fit.germline / 2 for values in _copies(fit, mixture))
    copies = np.maximum(copies, 0)
    nearest = np.rint(copies - direction * np.minimum(FURTHER * sd**2, 0.25))
    unmoved = nearest.clip(fewest, most)
    # What lies within its error of the next whole number is that number, rather than a subclone. A mosaic has it too.
    clonal = (np.abs(copies - following) <= np.minimum(MISS_ERRORS * sd, 0.75)) | fit.constitutional
    copy_number = np.where(direction == 0, unmoved, np.where((nearest == unmoved) & clonal, following, nearest))
    copy_number = np.where(known, copy_number, fit.germline) + 0.0
    miss = np.abs(copies - copy_number)
    subclonal = (direction != 0) & ((miss >= np.maximum(MISS_COPIES, MISS_ERRORS * sd)) | (copy_number == unmoved))
    agreed = (by_state == direction) | (np.isfinite(states.total) & fit.stated)
    copy_number = np.where(agreed, states.total, copy_number)
    subclonal = np.where(agreed & (not fit.stated), states.cell_fraction < 1, subclonal)

    grades = np.array([_extreme(fit, one, options) == direction for one in fit.mixtures])
    extreme = grades[0] & (np.average(grades, 0, [solution.probability for solution in fit.fit.solutions]) >= SURE)
    low, high = _ranges(fit)
    return replace(
        by_log2,
        call=direction * np.where(known, 1 + extreme, np.maximum(np.abs(by_log2.call), 1)),
        copy_number=copy_number,
        copies=copies,
        low=np.minimum(low, copy_number),
        high=np.maximum(high, copy_number),
        subclonal=subclonal,
        excess=excess,
    )


def call_segments(fit: SampleFit, states: Allelic, options: CallOptions) -> SegmentCalls:
    """Call each segment: from the ploidy, or from the commonest level where there is no purity."""
    if np.isnan(fit.mixture.purity):
        return _without_purity(fit, fit.fit.neutral, 2, options)
    return _with_purity(fit, states, options)
