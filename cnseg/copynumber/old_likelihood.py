"""The description length of a profile under each lattice of copy numbers.

Take ratios relative to the neutral level, with the platform's compression undone. If that level has `b` copies, then
`c` copies sit at `1 + (c - b) * step`, where `step = P / (b * P + 2 * (1 - P))` at purity `P`. How closely the segments
follow a lattice depends on the step alone. The baseline copy number enters by the cost of naming each segment's copies.
"""

from dataclasses import dataclass

import numpy as np

from cnseg.copynumber.old_prior import GAINS, MOST_COPIES, NAMING
from cnseg.core.arrays import Bools, FloatMatrix, Floats, Ints
from cnseg.core.segments import Segments
from cnseg.core.stats import weighted_quantiles

BASELINES = np.arange(1, 7)
_CHANGES = np.arange(-BASELINES[-1] - 1, MOST_COPIES)
_COPIES = BASELINES[:, None] + _CHANGES

#: The share of a genome that counts as one observation, about a chromosome. A smaller piece counts by its square root.
OBSERVATION = 0.07
#: Within a chromosome, segments this close in log2 are taken for one event seen in pieces.
POOLING = 0.04
#: Only so many of the largest pieces are described; the rest are slivers.
MOST_PIECES = 300
#: A piece is altered if it lies this many errors from the neutral level, and further in log2 than artefacts reach.
#: That limit is lowered, as far as FAINTEST, to FAINT of the larger changes, since in plasma every event is faint.
ALTERED_ERRORS, ARTEFACT, FAINT, FAINTEST = 3.5, 0.1, 0.4, 0.06
#: A profile is as clean or as ragged as suits it best: (scatter of ratios about their level, subclonal share).
TEXTURES = ((0.004, 0.02), (0.005, 0.1), (0.012, 0.25), (0.025, 0.25), (0.045, 0.25))
#: Compression varies along a genome, so the scatter grows by this many times itself for each unit of log2.
STRETCH = 3.0
#: With an SD of this many copies or more, a lattice is no better than an even spread.
BLUR = 0.4
#: A segmenter finds about half of the events that stand out by this many errors.
FOUND_ERRORS = 4.0
#: No platform shows less than this ratio, even where there is no DNA.
LEAST_RATIO = 2.0**-5
#: A piece below this share of the genome (10 Mb) is focal.
FOCAL = 0.003
#: Most tumours delete the last copy of some suppressor. A lattice saves these nats if its zero holds such a deletion.
SECOND_HIT = 2.0


@dataclass(frozen=True)
class Pieces:
    """A profile pooled into independent observations: on each chromosome, all that lies at one level.

    `error` is in log2, `share` is of the genome, and `weight` is in observations. `mean_ratio` is the whole genome's.
    """

    ratio: Floats
    error: Floats
    share: Floats
    weight: Floats
    altered: Bools
    chrom: Ints
    mean_ratio: float


def _altered(distance: Floats, error: Floats, share: Floats) -> Bools:
    apart = distance > np.maximum(ALTERED_ERRORS * error, FAINTEST)
    if not apart.any():
        return apart
    larger = weighted_quantiles(distance[apart], share[apart], 0.9)[0]
    return apart & (distance > min(FAINT * larger, ARTEFACT))


def pool(autosomes: Segments, neutral: float, compression: float, unlisted: float) -> Pieces:
    """Pool segments, so that cutting a profile more finely adds no evidence. `unlisted` bases are neutral."""
    change = ((autosomes.log2 - neutral) / compression).clip(-10, 10)
    bins = np.rint(np.sign(change) * np.log1p(np.abs(change)) / POOLING).astype(np.int64)
    pools, group = np.unique(bins * len(autosomes.keys) + autosomes.chrom, return_inverse=True)
    size = np.bincount(group, autosomes.size)
    change = np.bincount(group, autosomes.size * change) / size
    error = np.sqrt(np.bincount(group, (autosomes.size * autosomes.error / compression) ** 2)) / size
    share = size / (size.sum() + unlisted)
    weight = np.sqrt(share / OBSERVATION).clip(max=1)
    chrom = pools % len(autosomes.keys)
    if unlisted:
        rest = 1 - share.sum()
        change, error, chrom = np.append(change, 0), np.append(error, 0), np.append(chrom, -1)
        share, weight = np.append(share, rest), np.append(weight, rest / OBSERVATION)
    ratio, altered = np.exp2(change), _altered(np.abs(change), error, share)
    kept = np.argsort(-share, kind="stable")[:MOST_PIECES]
    return Pieces(ratio[kept], error[kept], share[kept], weight[kept], altered[kept], chrom[kept], share @ ratio)


def spread(ratio: Floats, error: Floats, scatter: float) -> Floats:
    """Return the SD of each ratio about the level of its copy number."""
    return np.hypot(np.log(2) * ratio * np.hypot(error, STRETCH * scatter * np.log2(ratio)), scatter)


def nearest(pieces: Pieces, steps: Floats) -> tuple[FloatMatrix, FloatMatrix]:
    """Return, for each step and piece, the whole copies gained and what is left over, in copies.

    An altered piece has gained or lost at least one copy, if only in a subclone.
    """
    gained = (pieces.ratio - 1) / steps[:, None]
    whole = np.rint(gained)
    whole = np.where(pieces.altered & (whole == 0), np.sign(gained), whole)
    return whole, gained - whole


def _clonal_density(pieces: Pieces, steps: Floats, misses: FloatMatrix, scatter: float) -> FloatMatrix:
    """Return the density of each miss, per copy, if its piece is clonal. A subclonal piece's is 1."""
    sd = np.minimum(spread(pieces.ratio, pieces.error, scatter) / steps[:, None], BLUR)
    return np.exp(-0.5 * np.minimum((misses / sd) ** 2, 100)) / (sd * np.sqrt(2 * np.pi))


def _mixed(costs: FloatMatrix) -> FloatMatrix:
    """Return the length of a code that mixes the alternatives along the first axis."""
    least = costs.min(0)
    return least - np.log(np.exp(np.maximum(least - costs, -50)).mean(0))


def _tally(whole: FloatMatrix, weights: FloatMatrix) -> FloatMatrix:
    """Add up the weights of the pieces at each of _CHANGES (rows), for each step (columns)."""
    steps = len(whole)
    cells = (whole.clip(_CHANGES[0], _CHANGES[-1]) - _CHANGES[0]).astype(np.int64) * steps + np.arange(steps)[:, None]
    totals = np.bincount(cells.ravel(), np.broadcast_to(weights, cells.shape).ravel(), len(_CHANGES) * steps)
    return totals.reshape(-1, steps).astype(np.float64)


def _second_hit(pieces: Pieces, whole: FloatMatrix, clonal: FloatMatrix) -> FloatMatrix:
    """Return how fully, from 0 to 1, each lattice has a focal piece with no copies and a broad one with one."""
    focal = pieces.share < FOCAL
    none = (_COPIES == 0) @ _tally(whole[:, focal], (pieces.weight * clonal)[:, focal])
    one = (_COPIES == 1) @ _tally(whole[:, ~focal], pieces.weight[~focal])
    return np.minimum(none / np.sqrt(FOCAL / OBSERVATION), 1) * np.minimum(one, 1)


def _selection(pieces: Pieces, steps: Floats) -> Floats:
    """Return the nats saved by knowing that each altered piece was found.

    Where one copy is too faint to find, the events that are found have more, and that is no mark against the step.
    """
    one_copy = steps[:, None] / (np.log(2) * np.maximum(pieces.error[pieces.altered], 1e-6))
    missed = sum(GAINS[n] * (1 - np.tanh((n + 1) * one_copy - FOUND_ERRORS)) / 2 for n in range(2))
    return -np.log(1 - missed) @ pieces.weight[pieces.altered]


def description_lengths(pieces: Pieces, steps: Floats) -> FloatMatrix:
    """Return the nats that describe the pieces, for each of BASELINES (rows) and each step (columns)."""
    whole, misses = nearest(pieces, steps)
    densities = [_clonal_density(pieces, steps, misses, scatter) for scatter, _ in TEXTURES]
    stray = np.where(pieces.altered, 1, steps[:, None])  # an artefact is no likelier under a finer lattice
    placing = [
        -np.log((1 - subclonal) * density + subclonal * stray) @ pieces.weight
        for density, (_, subclonal) in zip(densities, TEXTURES, strict=True)
    ]
    naming = NAMING[:, _COPIES.clip(-1, MOST_COPIES) + 1] @ _tally(whole, pieces.weight)
    clonal = densities[len(TEXTURES) // 2]
    saved = SECOND_HIT * _second_hit(pieces, whole, clonal / (clonal + 0.5)) + _selection(pieces, steps)
    return _mixed(np.array(placing)) + pieces.weight.sum() * np.log(steps) + _mixed(naming) - saved
