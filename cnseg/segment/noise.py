"""The measured noise of one sample: the one model under both segmenters, the bootstrap and the calls."""

from dataclasses import dataclass

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.profile import Profile
from cnseg.segment.cleaning import LEAST_SD, cleaned_series
from cnseg.segment.codebook import level_cost
from cnseg.segment.series import Series
from cnseg.segment.waves import Waves, fit_waves

FAIR_EVIDENCE, PLAIN_EVIDENCE = 0.5, 15.0  # nats
MOST_ROUNDS, SETTLED = 6, 0.95
WAVINESS_PROBES = 100
POSITION_BLUR = 4.0  # a jump of one SD fits about as well at this many more positions, so it need not be named exactly


@dataclass(frozen=True)
class Noise:
    """`series` has the probes without their lone outliers. `likely` are the edges between which it was measured."""

    series: Series
    waves: Waves
    likely: Ints

    @property
    def sd(self) -> float:
        """The SD of a probe of average precision, waves included."""
        return float(np.sqrt(self.waves.variances.sum() * len(self.series) / self.series.weights[-1]))

    @property
    def waviness(self) -> float:
        """The SD of a mean of 100 probes over what independent probes would give: 1 without waves."""
        return float(np.sqrt(self.waves.inflation(np.array([WAVINESS_PROBES]))[0] / self.waves.variances.sum()))

    def means(self, first: Ints, last: Ints) -> Floats:
        """Return the weighted mean log2 of each run of probes `first:last`, lone outliers left out."""
        return self.series.means(first, last)

    def errors(self, first: Ints, last: Ints) -> Floats:
        """Return the standard error of each such mean."""
        return np.sqrt(self.series.variances(self.waves, first, last))

    @property
    def breakpoints(self) -> int:
        """The number of likely breakpoints."""
        return len(self.likely) - len(self.series.offsets)


def _explained(series: Series, waves: Waves, candidates: Ints) -> Noise:
    fair = series.settle(waves, candidates, FAIR_EVIDENCE)
    series = series.familiar_with(waves, fair)
    return Noise(series, waves, series.prune(waves, candidates, len(fair) - len(series.offsets)))


def _description_length(noise: Noise) -> float:
    """Return the nats that the residuals, the breakpoints and the waves take, less a constant."""
    from cnseg.segment.kernels.states import smoothed_wave

    residuals, n, waves = noise.series.residuals(noise.likely), len(noise.series), noise.waves
    misfit = residuals @ (residuals - smoothed_wave(residuals, waves.local)) / waves.local[0]
    first, last = noise.likely[:-1], noise.likely[1:]
    means, inner = noise.means(first, last), ~np.isin(first[1:], noise.series.offsets)
    blur = POSITION_BLUR * noise.sd**2 / (np.diff(means)[inner] ** 2 + LEAST_SD**2)
    naming = np.log(np.e * n / (noise.breakpoints + 1) / np.minimum(1 + blur, np.diff(first)[inner])).sum()
    naming += level_cost(noise.series.levels, means, noise.errors(first, last) ** 2)
    return n / 2 * np.log(misfit * waves.innovation + LEAST_SD) + naming + 2 * np.log(n) * len(waves.variances)


def measure_noise(profile: Profile) -> Noise:
    """Measure a profile that has at least one probe.

    Waves are measured between breakpoints, and breakpoints are judged against the waves, so the two take turns. They
    start from white noise, since waves that are too tall would hide the events that make them so.
    """
    series = cleaned_series(profile)
    narrow = fit_waves(series.weights, series.totals, profile.offsets, widest=4)  # few such windows hold a breakpoint
    candidates = series.settle(narrow, series.propose(profile.threads), series.loose)

    def measured_between(edges: Ints) -> Noise:
        return _explained(series, fit_waves(series.weights, series.totals, edges), candidates)

    noise = _explained(series, Waves(narrow.variances[:1], np.zeros(1)), candidates)
    for _ in range(MOST_ROUNDS):
        before, noise = noise, measured_between(noise.likely)
        if noise.breakpoints >= SETTLED * before.breakpoints:
            break
    if len(noise.waves.variances) > 1:
        return noise
    # A faint wave vanishes once its crests are cut out as events. Measured between plain breakpoints alone, it shows.
    plain = noise.likely[series.evidence(noise.waves, noise.likely) >= PLAIN_EVIDENCE]
    return noise if len(plain) == len(noise.likely) else min(noise, measured_between(plain), key=_description_length)
