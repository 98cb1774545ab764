"""The levels at which a sample's segments cluster. A segment at such a level is cheaper to describe.

Each cluster is a row: its log2, the variance of that, and its odds against a level never seen before.
"""

import numpy as np

from cnseg.core.arrays import FloatMatrix, Floats

NO_CLUSTERS = np.zeros((0, 3))
NOVEL_RATE = 0.005  # how often a segment lies within its error of any one new level, as a fraction of segments
SCATTER = 0.005  # of real segments about their level, in log2
NEAR_Z2 = 7.0
MAX_SEGMENTS = 200


def find_clusters(means: Floats, variances: Floats) -> FloatMatrix:
    """Cluster segment means, surest first. No segment vouches for itself, so a level needs two."""
    order = np.argsort(variances, kind="stable")[:MAX_SEGMENTS]
    means, variances, found = means[order], variances[order] + SCATTER**2, []
    while len(means):
        centre, centre_variance = means[0], variances[0]
        for _ in range(2):
            near = (means - centre) ** 2 <= NEAR_Z2 * (variances + centre_variance)
            near[0] = True
            precision = near / variances
            centre_variance = 1 / precision.sum()
            centre = centre_variance * (precision @ means)
        if others := np.count_nonzero(near) - 1:
            found.append((centre, centre_variance + SCATTER**2, others / len(order) / NOVEL_RATE))
        means, variances = means[~near], variances[~near]
    return np.array(found).reshape(-1, 3)


def _odds(clusters: FloatMatrix, means: Floats, variances: Floats) -> FloatMatrix:
    spread = variances[:, None] + clusters[:, 1]
    return (
        clusters[:, 2]
        * np.sqrt(variances[:, None] / spread)
        * np.exp(-((clusters[:, 0] - means[:, None]) ** 2) / 2 / spread)
    )


def shrunken(clusters: FloatMatrix, means: Floats, variances: Floats) -> Floats:
    """Return each segment's expected level, given that it may be a cluster's."""
    odds, pull = _odds(clusters, means, variances), variances[:, None] / (variances[:, None] + clusters[:, 1])
    return means + (odds * pull * (clusters[:, 0] - means[:, None])).sum(axis=1) / (1 + odds.sum(axis=1))


def level_cost(clusters: FloatMatrix, means: Floats, variances: Floats) -> float:
    """Return the nats that it takes to give the clusters and then each segment's level."""
    choices = -np.log(NOVEL_RATE * (1 + _odds(clusters, means, variances).sum(axis=1)))
    return float(choices.sum() - len(clusters) * np.log(NOVEL_RATE))
