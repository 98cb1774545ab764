"""The allele track's log Bayes factors for a cut. After an edit here, delete the cached kernels of merge.py.

Twins: tests/twins/merge.py.
"""

from __future__ import annotations

import math

import numpy as np

from cnseg.core.arrays import Float32Matrix, FloatMatrix, Floats, Ints
from cnseg.core.jit import inner, kernel, reduction
from cnseg.core.kernels.elementary import exp32
from cnseg.segment.kernels.depth_score import TILT_PENALTY

#: The noise differs by some 8% in variance between regions, so a segment is worth at most this many sites.
SATURATION = 300.0

#: Up to each edge, the log likelihood of each fraction and the number of heterozygous sites; the log prior; and the
#: marginal log likelihood of the segment after each edge.
Alleles = tuple[FloatMatrix, Floats, Floats, Floats]


@kernel
def cumulative(table: Float32Matrix, row: Ints, bounds: Ints) -> FloatMatrix:
    """Return the sum of the rows `table[row[:bound]]` for each of the rising `bounds`."""
    sums = np.zeros((bounds.size, table.shape[1]))
    running, site = np.zeros(table.shape[1]), 0
    for b in range(bounds.size):
        while site < bounds[b]:
            own = table[row[site]]
            for f in range(running.size):
                running[f] += own[f]
            site += 1
        for f in range(running.size):
            sums[b, f] = running[f]
    return sums


@reduction
def _marginal(alleles: Alleles, a: int, b: int, c: int, d: int) -> float:
    """Return the log likelihood that the sites between edges a and b, and between c and d, share one fraction."""
    sums, _, log_prior, _ = alleles
    top, total = -1e300, 0.0
    for f in range(log_prior.size):
        term = log_prior[f] + sums[b, f] - sums[a, f] + sums[d, f] - sums[c, f]
        top = term if term > top else top
    for f in range(log_prior.size):
        total += exp32(np.float32(log_prior[f] + sums[b, f] - sums[a, f] + sums[d, f] - sums[c, f] - top))
    return top + math.log(total)


@inner
def segment_marginal(alleles: Alleles, a: int, b: int) -> float:
    """Return the log likelihood of the sites between edges a and b."""
    return _marginal(alleles, a, b, b, b) if alleles[1][b] > alleles[1][a] else 0.0


@inner
def _saturated(log_factor: float, one: float, other: float) -> float:
    return log_factor / (1 + min(one, other) / SATURATION) if log_factor > 0 else log_factor


@inner
def allele_step(alleles: Alleles, a: int, b: int, c: int) -> float:
    """Return the log Bayes factor that the sites between edges a and b differ from those between b and c."""
    left, right = alleles[1][b] - alleles[1][a], alleles[1][c] - alleles[1][b]
    if left == 0 or right == 0:
        return 0.0
    return _saturated(alleles[3][a] + alleles[3][b] - segment_marginal(alleles, a, c), left, right)


@inner
def allele_bump(alleles: Alleles, a: int, b: int, c: int, d: int) -> float:
    """Return the log Bayes factor that the three segments between edges a, b, c and d have not all one fraction."""
    _, sites, _, own = alleles
    left, middle, right = sites[b] - sites[a], sites[c] - sites[b], sites[d] - sites[c]
    if left + right == 0:
        return 0.0
    flanks, factor = _marginal(alleles, a, b, c, d), 0.0
    if middle:
        factor = _saturated(flanks + own[b] - segment_marginal(alleles, a, d), middle, left + right)
    if left and right:
        factor += max(_saturated(own[a] + own[c] - flanks, left, right) - TILT_PENALTY, 0.0)
    return factor
