"""How well the segments follow the whole copy numbers of each candidate purity and ploidy.

If the neutral level has `b` copies, `c` copies sit at a ratio of `1 + (c - b) * step` to it. Depth tells the step; `b`
is told by the alleles, where there are any, and by the prior.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from cnseg.copynumber.pools import Pools
from cnseg.core.alleles import MINOR_FRACTIONS
from cnseg.core.arrays import Bools, FloatMatrix, Floats, IntMatrix, Ints
from cnseg.core.mixture import allele_fraction, purity_of_step

#: Copy numbers from this one up are one state: an amplicon's exact count says nothing of purity.
MAX_COPIES = 9
#: The total and minor copies of each state.
TOTALS, MINORS = np.array([(c, m) for c in range(MAX_COPIES + 1) for m in range(c // 2 + 1)]).T
#: A profile is as clean or as ragged as suits it: (SD of ratios about their level, share of subclonal segments).
NOISE_MIXTURE = ((0.003, 0.05), (0.006, 0.12), (0.012, 0.12), (0.009, 0.35), (0.018, 0.35), (0.04, 0.35))
#: Compression varies along a genome, so that SD grows by this many times itself for each unit of log2.
STRETCH = 3.0
#: Allele fractions scatter about their state's, mostly by a little: (SD, share of segments).
FRACTION_SCATTER = ((0.004, 0.8), (0.015, 0.198), (0.2, 0.002))
_FRACTIONS = np.linspace(0, 0.5, 251)


@dataclass(frozen=True)
class Candidates:
    """Fits to try. Each has `copies` at the neutral level, and the step `steps[column]`."""

    steps: Floats
    column: Ints
    copies: Ints

    @property
    def step(self) -> Floats:
        return self.steps[self.column]

    @property
    def purity(self) -> Floats:
        """Above 1 where the changes are larger than a pure tumour's."""
        return purity_of_step(self.step, self.copies)

    def where(self, rows: Bools) -> "Candidates":
        """Return some of the candidates."""
        used, column = np.unique(self.column[rows], return_inverse=True)
        return Candidates(self.steps[used], column, self.copies[rows])


def ratio_sd(ratio: Floats, error: Floats, scatter: float) -> Floats:
    """Return the SD of each ratio about the level of its copy number, given the error of its log2."""
    return np.hypot(np.log(2) * ratio * np.hypot(error, STRETCH * scatter * np.log2(ratio)), scatter)


@cache
def _fraction_kernel() -> FloatMatrix:
    kernel = np.zeros((len(_FRACTIONS), len(MINOR_FRACTIONS)))
    for sd, share in FRACTION_SCATTER:
        part = np.exp(-0.5 * ((_FRACTIONS[:, None] - MINOR_FRACTIONS) / sd) ** 2)
        kernel += share * part / part.sum(1, keepdims=True)
    return kernel


def fraction_likelihoods(log_likelihood: FloatMatrix) -> FloatMatrix:
    """Return each segment's likelihood (columns) if its state has each fraction (rows, see `fraction_row`)."""
    return _fraction_kernel() @ np.exp(log_likelihood - log_likelihood.max(1, keepdims=True)).T


def fraction_row(fraction: FloatMatrix) -> IntMatrix:
    """Return the row of `fraction_likelihoods` for either allele's fraction."""
    return np.rint(np.maximum(0.5 - np.abs(fraction - 0.5), 0) / _FRACTIONS[1]).astype(np.int64)


def allele_likelihoods(
    log_likelihood: FloatMatrix, candidates: Candidates, minor_odds: FloatMatrix
) -> tuple[FloatMatrix, FloatMatrix]:
    """Return the likelihood of the pools' alleles if clonal and if not, as [candidate, total copies, pool].

    `minor_odds[candidate, state]` is the probability of the state, given its total. A subclonal pool may have any
    fraction from that of complete LOH to a half.
    """
    table = fraction_likelihoods(log_likelihood)
    rows = fraction_row(allele_fraction(np.minimum(candidates.purity, 0.999)[:, None], TOTALS, MINORS))
    of_total = (np.arange(MAX_COPIES + 1)[:, None] == TOTALS) * minor_odds[:, None]
    above = np.cumsum(table[::-1], 0) / np.arange(1, len(table) + 1)[:, None]
    return of_total @ table[rows], above[::-1][rows[:, MINORS == 0]]


def copies_gained(pools: Pools, steps: Floats, compression: float) -> FloatMatrix:
    """Return what each of the weighted pools (columns) has over the neutral level, at each step (rows)."""
    return (np.exp2(pools.change[: len(pools.weight)] / compression) - 1) / steps[:, None]


def log_likelihoods(
    pools: Pools, candidates: Candidates, compression: float, alleles: tuple[FloatMatrix, FloatMatrix] | None
) -> FloatMatrix:
    """Return the log likelihood of each candidate (columns) under each of NOISE_MIXTURE (rows).

    A pool has the whole copy number just below it or just above, or is subclonal and lies anywhere between.
    """
    steps, ratio = candidates.steps, np.exp2(pools.change[: len(pools.weight)] / compression)
    gained = copies_gained(pools, steps, compression)
    # These are the largest arrays of a fit, and in single precision their exponentials are several times quicker.
    excess = (gained - (below := np.floor(gained))).astype(np.float32)
    sds = np.array([ratio_sd(ratio, pools.error / compression, scatter) for scatter, _ in NOISE_MIXTURE], np.float32)
    precision = steps.astype(np.float32)[:, None] / sds[:, None]
    near_low, near_high = (np.exp(np.maximum(-0.5 * np.square(m * precision), -30)) for m in (excess, 1 - excess))
    subclonal = np.array([share for _, share in NOISE_MIXTURE], np.float32)[:, None, None]
    height = precision * ((1 - subclonal) / math.sqrt(2 * math.pi))
    if alleles is None:  # the candidates of one step are alike
        per_copy = (np.log(height * (near_low + near_high) + subclonal) @ pools.weight)[:, candidates.column]
    else:
        rows = candidates.column
        low = below[rows].clip(-MAX_COPIES, MAX_COPIES).astype(np.int64) + candidates.copies[:, None]
        first = np.arange(len(rows))[:, None] * alleles[0][0].size + np.arange(len(ratio))
        low, high = (first + total.clip(0, MAX_COPIES) * len(ratio) for total in (low, low + 1))
        clonal = (height * near_low)[:, rows] * alleles[0].take(low) + (height * near_high)[:, rows] * alleles[0].take(
            high
        )
        between = (1 - excess[rows]) * alleles[1].take(low) + excess[rows] * alleles[1].take(high)
        per_copy = np.log(clonal + subclonal * between) @ pools.weight
    # Densities per copy become densities per unit of log2, in which steps and compressions can be compared.
    scale = pools.weight @ np.log(ratio) - pools.weight.sum() * np.log(candidates.step * compression)
    return per_copy + scale
