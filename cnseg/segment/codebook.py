"""The levels at which a sample's segments cluster. A segment at such a familiar level is cheaper to describe.

A codebook has a row for each level: its log2, the variance of that, and its odds against a level never seen before.
"""

import numpy as np

from cnseg.core.arrays import FloatMatrix, Floats

NO_LEVELS = np.zeros((0, 3))
NOVEL_SHARE = 0.005  # how often a segment lies within its error of any one new level, for a share of familiar ones
SCATTER = 0.005  # of real segments about their level, in log2
NEAR_Z2 = 7.0
MOST_SEGMENTS = 200


def find_levels(means: Floats, variances: Floats) -> FloatMatrix:
    """Cluster segment means, surest first. No segment vouches for itself, so a level needs two."""
    order = np.argsort(variances, kind="stable")[:MOST_SEGMENTS]
    means, variances, found = means[order], variances[order] + SCATTER**2, []
    while len(means):
        centre, doubt = means[0], variances[0]
        for _ in range(2):
            near = (means - centre) ** 2 <= NEAR_Z2 * (variances + doubt)
            near[0] = True
            precision = near / variances
            doubt = 1 / precision.sum()
            centre = doubt * (precision @ means)
        if others := np.count_nonzero(near) - 1:
            found.append((centre, doubt + SCATTER**2, others / len(order) / NOVEL_SHARE))
        means, variances = means[~near], variances[~near]
    return np.array(found).reshape(-1, 3)


def _odds(levels: FloatMatrix, means: Floats, variances: Floats) -> FloatMatrix:
    spread = variances[:, None] + levels[:, 1]
    return (
        levels[:, 2]
        * np.sqrt(variances[:, None] / spread)
        * np.exp(-((levels[:, 0] - means[:, None]) ** 2) / 2 / spread)
    )


def shrunken(levels: FloatMatrix, means: Floats, variances: Floats) -> Floats:
    """Return each segment's expected level, given that it may be a familiar one."""
    odds, pull = _odds(levels, means, variances), variances[:, None] / (variances[:, None] + levels[:, 1])
    return means + (odds * pull * (levels[:, 0] - means[:, None])).sum(axis=1) / (1 + odds.sum(axis=1))


def level_cost(levels: FloatMatrix, means: Floats, variances: Floats) -> float:
    """Return the nats that it takes to give the codebook and then each segment's level."""
    choices = -np.log(NOVEL_SHARE * (1 + _odds(levels, means, variances).sum(axis=1)))
    return float(choices.sum() - len(levels) * np.log(NOVEL_SHARE))
