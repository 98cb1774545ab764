"""How sure each breakpoint is: the search is run again on resampled noise, and what it finds there is the null."""

from dataclasses import dataclass, replace

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.segment.noise import Noise
from cnseg.segment.series import Series
from cnseg.segment.waves import Waves, fit_waves

REPLICATE_PROBES = 100  # resampled probes for each of `--resamples`
TAIL_BREAKPOINTS = 60  # the strongest false breakpoints, to which the null's tail is fitted
SLOPE_DOUBT = 30  # the weight, in breakpoints, of the normal law's slope in that fit
LEAST_SHARE = 0.6  # of the false breakpoints that the normal law expects


def resample(values: Floats, size: int, block: float, rng: np.random.Generator) -> Floats:
    """Return a stationary bootstrap sample: blocks from random places, with geometric lengths of mean `block`."""
    from cnseg.segment.kernels.resample import join_blocks

    count = int(size / block + 4 * np.sqrt(size / block)) + 4
    lengths = 1 + (rng.standard_exponential(count) / -np.log1p(-1 / block)).astype(np.int64)
    lengths[-1] = size
    return join_blocks(values, rng.integers(len(values), size=count), lengths, size)


@dataclass(frozen=True)
class Null:
    """The evidence of the false breakpoints found in `probes` resampled probes, rising, as if for a genome of one."""

    evidence: Floats
    probes: int

    def rate(self, evidence: Floats) -> Floats:
        """Return the false breakpoints for each probe that have at least this evidence.

        The far tail, which no affordable number of replicates reaches, is exponential, and never lighter than the
        normal law's. Nor may any rate fall far below that law's: the residuals lack what the segments absorbed, and the
        search passes over the faintest breakpoints, which another segmenter may offer.
        """
        tail, normal = self.evidence[-TAIL_BREAKPOINTS:], np.exp(-np.maximum(evidence, 0))
        if len(tail) < TAIL_BREAKPOINTS:
            return normal
        scale = max(1.0, (np.sum(tail - tail[0]) + SLOPE_DOUBT) / (len(tail) + SLOPE_DOUBT))
        counted = len(self.evidence) - np.searchsorted(self.evidence, evidence)
        fitted = len(tail) * np.exp(-np.maximum(evidence - tail[0], 0) / scale)
        return np.maximum(np.where(evidence > tail[0], fitted, counted) / self.probes, LEAST_SHARE * normal)


def draw_null(series: Series, waves: Waves, edges: Ints, resamples: int, rng: np.random.Generator) -> Null:
    """Lay resampled residuals on segments like the sample's, in level and length, and search them like the sample."""
    n, size, lengths = len(series), resamples * REPLICATE_PROBES, np.diff(edges)
    length, precision = int(np.clip(lengths @ lengths / n, 20, size / 20)), series.weights[-1] / n
    offsets = np.append(np.arange(0, size, length), size)
    levels = rng.choice(series.expected_levels(waves, edges), len(offsets) - 1, p=lengths / n)
    values = resample(series.residuals(edges), size, waves.block_length(n), rng) / np.sqrt(precision)
    null = Series.of(values + np.repeat(levels, np.diff(offsets)), np.full(size, precision), np.zeros(size), offsets)
    waves = fit_waves(null.weights, null.totals, offsets)  # joining blocks shortens the waves a little
    found = null.propose()
    found = found[null.evidence(waves, found) >= null.loose]
    null = replace(null, levels=series.levels, tails=series.tails)
    evidence = null.evidence(waves, null.settle(waves, found, null.loose))
    return Null(np.sort(evidence[np.isfinite(evidence)]) + np.log(size), size)


def breakpoint_p_values(noise: Noise, edges: Ints, resamples: int, rng: np.random.Generator) -> Floats:
    """Return, for each edge inside a chromosome, the chance that noise gives one as strong at a given probe."""
    series, waves = noise.series, noise.waves
    evidence = series.evidence(waves, edges)[~np.isin(edges, series.offsets)] + np.log(len(series))
    return draw_null(series, waves, noise.likely, resamples, rng).rate(evidence)
