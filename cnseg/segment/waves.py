"""How noise is correlated along a chromosome: white noise plus at most two first-order autoregressions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from cnseg.core.arrays import FloatMatrix, Floats, Ints

WIDTHS = 2 ** np.arange(12)
SPANS = 2 ** np.arange(0, 9.5, 0.5)  # correlation lengths tried, in probes
LEAST_FREEDOM, MOST_FREEDOM = 8, 1000  # the cap keeps the finest scales from deciding the whole fit
WAVE_PRICE = 4.0  # nats that a wave must save to be believed
LEAST_WHITE = 0.02


def _sum_variance(memory: Floats, length: Ints) -> FloatMatrix:
    """Return the variance of a sum of each `length` (rows) of a unit autoregression with each coefficient."""
    m = length[:, None]
    return m * (1 + memory) / (1 - memory) - 2 * memory * (1 - memory**m) / (1 - memory) ** 2


_MEMORY = np.append(0, np.exp(-1 / SPANS))  # white noise first
_SIGNATURES = (4 * _sum_variance(_MEMORY, WIDTHS) - _sum_variance(_MEMORY, 2 * WIDTHS)) / (2 * WIDTHS[:, None])
_SINGLES = np.array([(0, k) for k in range(1, len(_MEMORY))])
_PAIRS = np.array([(0, j, k) for j, k in combinations(range(1, len(_MEMORY), 2), 2) if k - j >= 4])


@dataclass(frozen=True)
class Waves:
    """The variance and the lag-one coefficient of each part of the standardized noise, from white to slowest."""

    variances: Floats
    memories: Floats

    @cached_property
    def curve(self) -> Floats:
        """The variance of a sum of 0, 1, 2... probes, far enough to be linear from there on."""
        lengths = np.arange(2 + int(6 / (1 - self.memories[-1])))
        return _sum_variance(self.memories, lengths) @ self.variances

    def inflation(self, length: Ints) -> Floats:
        """Return the variance of a mean of `length` probes over that of as many independent unit probes."""
        return _sum_variance(self.memories, length) @ self.variances / length

    @cached_property
    def local(self) -> Floats:
        """White variance, wave variance and coefficient of the one wave that is most like them all at close range."""
        tall = self.variances[1:].sum()
        memory = self.variances[1:] @ self.memories[1:] / tall if tall else 0.0
        return np.array([self.variances[0], tall, memory])

    @property
    def innovation(self) -> float:
        """The variance of the best forecast's error, one probe ahead, under the `local` model."""
        white, tall, memory = self.local
        middle = tall * (1 - memory**2) + white * (1 + memory**2)
        return float(middle + np.sqrt(middle**2 - 4 * (white * memory) ** 2)) / 2

    def block_length(self, probes: int) -> float:
        """Return the mean block length that is best for a stationary bootstrap (Politis and White, 2004)."""
        v, m = self.variances, self.memories
        reach = (v @ (2 * m / (1 - m) ** 2)) / (v @ ((1 + m) / (1 - m)))
        return float(np.clip((reach**2 * probes) ** (1 / 3), 2, max(2, probes / 10)))


WHITE = Waves(np.ones(1), np.zeros(1))


def _best_of(models: Ints, observed: Floats, freedom: Floats) -> tuple[float, Waves]:
    """Fit each model's variances to the contrast variances by gamma likelihood, and return the best with its cost."""
    design = _SIGNATURES[: len(observed)].T[models]
    expected = np.broadcast_to(observed, (len(models), len(observed)))
    for _ in range(2):
        weighted = design * (freedom / expected**2)[:, None, :]
        variances = np.linalg.solve(weighted @ design.swapaxes(1, 2), (weighted @ observed)[..., None])[..., 0]
        variances = np.maximum(variances, 0)
        variances[:, 0] = np.maximum(variances[:, 0], LEAST_WHITE * observed[0])
        expected = (variances[:, None, :] @ design)[:, 0]
    costs = (observed / expected + np.log(expected)) @ freedom / 2
    best = costs.argmin()
    return costs[best] + WAVE_PRICE * (models.shape[1] - 1), Waves(variances[best], _MEMORY[models[best]])


def fit_waves(weights: Floats, totals: Floats, edges: Ints, widest: int = WIDTHS[-1]) -> Waves:
    """Measure how the variance of window means falls with their width, inside the segments, and fit a model to it."""
    from cnseg.segment.kernels.noise import contrast_variance

    variances, counts = [], []
    for width in WIDTHS[widest >= WIDTHS]:
        variance, covered = contrast_variance(weights, totals, edges[1:], width)
        if covered < LEAST_FREEDOM * 1.5 * width or variance < 1e-6:
            break
        variances.append(variance)
        counts.append(covered / (1.5 * width))
    if not variances:
        return WHITE
    observed, freedom = np.array(variances), 1 / (1 / np.array(counts) + 1 / MOST_FREEDOM)
    fits = []
    for models in (np.zeros((1, 1), np.int64), _SINGLES, _PAIRS):
        # A wave slower than the widest window cannot be told from a trend, or from an event.
        models = models[SPANS[models[:, -1] - 1] * (models[:, -1] > 0) <= WIDTHS[len(observed) - 1] / 2]
        if len(models) and models.shape[1] <= len(observed):
            fits.append(_best_of(models, observed, freedom))
    return min(fits, key=lambda fit: fit[0])[1]
