"""Purity and ploidy: the shortest description among the lattices, its rivals, and how sure it is."""

from dataclasses import dataclass, field

import numpy as np

from cnseg.copynumber.old_likelihood import ARTEFACT, BASELINES, FAINTEST, Pieces, description_lengths, nearest
from cnseg.core.arrays import FloatMatrix, Floats

#: In steps of 2%, from the faintest change that counts as one to a pure haploid's.
STEPS = np.geomspace(2**FAINTEST - 1, 1.1, 165)
#: Noise, or too low a compression, makes a pure sample seem a little more than pure.
MOST_PURITY = 1.12
#: Tissue always has stroma, so purities above this grow rarer, by one nat in all.
USUAL_PURITY = 0.7
#: A lattice finer than this step (a diploid's at purity 0.3) can pass a smear of subclones off as whole copies, and
#: samples are chosen for their tumour, so it costs FINER nats for each factor of e.
FINE, FINER = 0.15, 5.0

#: A purity needs events worth this much. Gains on one chromosome are one event, and so are its losses.
LEAST_EVIDENCE = 2.0
#: An event is worth 1 if it covers BROAD of the genome (15 Mb) and reaches PLAIN in log2. A fainter one is worth less,
#: since it may be a wave, a smaller one SMALL, and one below GERMLINE (1.5 Mb) nothing, since most variants are.
BROAD, PLAIN, SMALL, GERMLINE = 0.005, 0.2, 0.5, 0.0005

#: Fits with one baseline, and purities that differ by less than this share, are one fit.
SAME_FIT = 0.15
#: A rival is listed if it holds this much of the probability.
RIVAL, MOST_RIVALS = 0.02, 4
#: A fit is `estimated` if SURE of the probability lies within TOLERANCE of its purity, and if EXPLAINED of the altered
#: genome lies within CLOSE of a whole copy number. Chance alone puts twice CLOSE there.
SURE, TOLERANCE, EXPLAINED, CLOSE = 0.8, 0.08, 0.5, 0.15
#: No tumour has this ploidy, so a fit that does rests on a few amplicons.
MOST_PLOIDY = 8.5
#: A HANDFUL of altered pieces gives no purity unless the best step is at least LIKELY.
HANDFUL, LIKELY = 4, 0.6
#: A stated ploidy is taken to be right to within this many copies.
PLOIDY_ERROR = 0.1
#: A starting fit wins a tie: it gets this many nats, which count for nothing in the status.
TIE = 0.5


@dataclass(frozen=True)
class Solution:
    """A purity, with the copy number of the neutral level and the mean copy number, and its probability."""

    purity: float
    baseline_copies: int
    ploidy: float
    chance: float = 1.0

    @property
    def step(self) -> float:
        """What one copy adds to an autosome's ratio, as a share of the neutral level's; NaN with no purity."""
        return _step(self.purity, self.baseline_copies)


@dataclass(frozen=True)
class PurityFit:
    """`landscape` has a row of purity, ploidy, cost and baseline copies for each fit that was tried."""

    status: str
    best: Solution
    rivals: tuple[Solution, ...] = ()
    landscape: FloatMatrix = field(default_factory=lambda: np.empty((0, 4)))


NOT_ESTIMABLE = PurityFit("not_estimable", Solution(np.nan, 2, np.nan))


def _step(purity: float, baseline_copies: int) -> float:
    return purity / (baseline_copies * purity + 2 * (1 - purity))


def _grid() -> tuple[FloatMatrix, FloatMatrix]:
    """Return the purity of each baseline (rows) and step (columns), and the nats that name it."""
    purity = 2 * STEPS / np.maximum(1 - (BASELINES[:, None] - 2) * STEPS, 1e-9)
    width = purity**2 / STEPS  # the range of purity that a grid point stands for
    rarity = np.maximum(purity - USUAL_PURITY, 0) / (1 - USUAL_PURITY) + FINER * np.log(np.maximum(FINE / STEPS, 1))
    return purity, np.where(purity <= MOST_PURITY, rarity - np.log(width), np.inf)


_PURITIES, _PRIOR = _grid()


def _ploidies(pieces: Pieces, steps: Floats) -> FloatMatrix:
    return BASELINES[:, None] + (pieces.mean_ratio - 1) / steps


def _solution(pieces: Pieces, purity: float, row: int, chance: float = 1.0) -> Solution:
    purity, copies = round(min(purity, 1.0), 4), int(BASELINES[row])
    ploidy = _ploidies(pieces, np.array([_step(purity, copies)]))[row, 0]
    return Solution(purity, copies, round(float(ploidy), 2), chance)


def _has_evidence(pieces: Pieces) -> bool:
    share, change = pieces.share[pieces.altered], np.log2(pieces.ratio[pieces.altered])
    worth = np.where(share >= BROAD, 1, SMALL * (share >= GERMLINE)) * np.minimum(np.abs(change) / PLAIN, 1)
    events = np.zeros((pieces.chrom.max() + 1, 2))
    np.maximum.at(events, (pieces.chrom[pieces.altered], (change > 0).astype(np.int64)), worth)
    return bool(events.sum() >= LEAST_EVIDENCE)


def _explains(pieces: Pieces, solution: Solution) -> bool:
    """Tell whether most events lie on the lattice, and one copy is more than an artefact could be."""
    _, misses = nearest(pieces, np.array([solution.step]))
    weight = pieces.weight * pieces.altered
    on_lattice = weight @ (np.abs(misses[0]) <= CLOSE) >= EXPLAINED * weight.sum()
    return bool(on_lattice and np.log2(1 + solution.step) > ARTEFACT)


def _peaks(odds: FloatMatrix) -> list[tuple[float, float, int]]:
    """Return the probability, mean purity and row of each distinct fit, the likeliest first."""
    odds, peaks = odds.copy(), list[tuple[float, float, int]]()
    while len(peaks) <= 2 * MOST_RIVALS and (len(peaks) < 2 or odds.sum() >= RIVAL) and odds.any():
        row, column = np.unravel_index(np.argmax(odds), odds.shape)
        centre = _PURITIES[row, column]
        for _ in range(3):
            near = odds[row] * (np.abs(_PURITIES[row] - centre) <= SAME_FIT * centre)
            centre = near @ _PURITIES[row] / near.sum()
        peaks.append((float(near.sum()), float(centre), int(row)))
        odds[row] -= near
    return sorted(peaks, reverse=True)


def _landscape(pieces: Pieces, cost: FloatMatrix) -> FloatMatrix:
    """Keep the best fit of each baseline in each 0.02 of purity."""
    ploidy = _ploidies(pieces, STEPS)
    rows, columns = tried = np.nonzero(np.isfinite(cost) & (ploidy > 0.5) & (ploidy < MOST_PLOIDY))
    table = np.column_stack([np.minimum(_PURITIES[tried], 1), ploidy[tried], cost[tried] - cost.min(), BASELINES[rows]])
    cell = rows * len(STEPS) + np.rint(table[:, 0] / 0.02)
    order = np.lexsort((cost[rows, columns], cell))
    return table[order[np.diff(cell[order], prepend=-1) > 0]]


def _estimate(pieces: Pieces, cost: FloatMatrix, start: float | None) -> PurityFit:
    odds = np.where(np.isfinite(cost), np.exp(np.maximum(cost.min() - cost, -500)), 0)
    odds /= odds.sum()
    peaks = _peaks(odds)
    if start is not None:
        peaks.sort(key=lambda peak: -np.log(peak[0]) - TIE * (abs(peak[1] - start) <= 0.02))
    best, *others = (_solution(pieces, purity, row, chance) for chance, purity, row in peaks[: 1 + MOST_RIVALS])
    same_step = odds[:, np.abs(STEPS / best.step - 1) <= SAME_FIT].sum()
    if same_step < LIKELY and np.count_nonzero(pieces.altered) <= HANDFUL:
        return NOT_ESTIMABLE
    agreeing = odds[np.abs(np.minimum(_PURITIES, 1) - best.purity) <= TOLERANCE].sum()
    sure = agreeing >= SURE and best.ploidy < MOST_PLOIDY and _explains(pieces, best)
    listed = max(sum(other.chance >= RIVAL for other in others), 0 if sure else 1)
    return PurityFit("estimated" if sure else "ambiguous", best, tuple(others[:listed]), _landscape(pieces, cost))


def fit_purity(
    pieces: Pieces,
    purity: float | None = None,
    ploidy: float | None = None,
    diploid: bool = False,
    start: float | None = None,
) -> PurityFit:
    """Fit whichever of purity and ploidy is not given.

    `diploid` says that the neutral level has two copies, unless `ploidy` disagrees. `start` is an earlier purity.
    """
    evident = _has_evidence(pieces)
    if purity is None and not evident:
        return NOT_ESTIMABLE

    def lengths(steps: Floats) -> FloatMatrix:
        cost = description_lengths(pieces, steps)
        if ploidy is not None:
            return cost + 0.5 * ((_ploidies(pieces, steps) - ploidy) / PLOIDY_ERROR) ** 2
        return np.where((BASELINES[:, None] != 2) & (diploid or not evident), np.inf, cost)

    cost = lengths(STEPS) + _PRIOR
    if purity is None:
        return _estimate(pieces, cost, start)
    row = int(np.argmin(np.diagonal(lengths(np.array([_step(purity, copies) for copies in BASELINES.tolist()])))))
    return PurityFit("given", _solution(pieces, purity, row), (), _landscape(pieces, cost))
