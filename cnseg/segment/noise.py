"""The measured noise of one sample: the one model under both segmenters, the bootstrap and the calls."""

from dataclasses import dataclass, replace

import numpy as np

from cnseg.core.arrays import Ints
from cnseg.core.loci import Loci
from cnseg.segment.allele_track import AlleleTrack
from cnseg.segment.cleaning import MIN_SD, cleaned_depth, gap_log_odds
from cnseg.segment.clusters import level_cost
from cnseg.segment.search import Search
from cnseg.segment.waves import WHITE, Waves, fit_waves

FAIR, PLAIN = 0.5, 15.0  # log E-values
STRONG_WAVES = 0.5  # in variance, over the white noise
MAX_ROUNDS, SETTLED = 6, 0.95
POSITION_BLUR = 4.0  # a jump of one SD fits about as well at this many more positions, so it need not be given exactly


@dataclass(frozen=True)
class Measured:
    """Tracks with their noise, and the `likely` edges, with free levels, that were kept of the `candidates`."""

    search: Search
    likely: Ints
    candidates: Ints

    @property
    def breakpoints(self) -> int:
        """The number of likely breakpoints."""
        return len(self.likely) - len(self.search.offsets)


def _explained(search: Search, candidates: Ints) -> Measured:
    fair = search.settle(candidates, FAIR)
    search = replace(search, depth=search.depth.clustered(fair))
    return Measured(search, search.prune(candidates, len(fair) - len(search.offsets)), candidates)


def _description_length(measured: Measured) -> float:
    """Return the nats that the residuals, the breakpoints and the waves take, less a constant."""
    from cnseg.segment.kernels.states import smoothed_wave

    depth, first, last = measured.search.depth, measured.likely[:-1], measured.likely[1:]
    residuals, n, waves = depth.residuals(measured.likely), len(depth), depth.waves
    misfit = residuals @ (residuals - smoothed_wave(residuals, waves.local)) / waves.local[0]
    means, inner = depth.means(first, last), ~np.isin(first[1:], measured.search.offsets)
    blur = POSITION_BLUR * depth.sd**2 / (np.diff(means)[inner] ** 2 + MIN_SD**2)
    segments = np.log(np.e * n / (measured.breakpoints + 1) / np.minimum(1 + blur, np.diff(first)[inner])).sum()
    segments += level_cost(depth.clusters, means, depth.variances(first, last))
    return n / 2 * np.log(misfit * waves.innovation + MIN_SD) + segments + 2 * np.log(n) * len(waves.variances)


def _alternate(search: Search, proposed: Ints, start: Waves) -> Measured:
    """Waves are measured between breakpoints, and breakpoints are judged against the waves, so the two take turns.

    Candidates must stand out of the `start`, but are first judged against its white part alone, since waves that are
    too tall would hide the events that make them so.
    """
    candidates = search.with_waves(start).settle(proposed, search.loose)

    def between(edges: Ints) -> Measured:
        return _explained(search.with_waves(fit_waves(search.depth.weights, search.depth.totals, edges)), candidates)

    found = _explained(search.with_waves(Waves(start.variances[:1], np.zeros(1))), candidates)
    for _ in range(MAX_ROUNDS):
        before, found = found, between(found.likely)
        if found.breakpoints >= SETTLED * before.breakpoints:
            break
    waves = found.search.depth.waves
    if len(waves.variances) > 1:
        return found
    # A faint wave vanishes once its crests are cut out as events. Measured between plain breakpoints alone, it shows.
    plain = found.likely[search.with_waves(waves).log_e_values(found.likely) >= PLAIN]
    return found if len(plain) == len(found.likely) else min(found, between(plain), key=_description_length)


def measure_depth(loci: Loci) -> Measured:
    """Measure a sample that has at least one probe.

    The narrowest windows seldom hold a breakpoint, and so give a first idea of the noise. If they show strong waves,
    those may yet be a step every few probes, and the shorter of the two descriptions wins.
    """
    depth = cleaned_depth(loci)
    search = Search(loci.offsets, gap_log_odds(loci), depth)
    narrow, proposed = fit_waves(depth.weights, depth.totals, loci.offsets, widest=4), search.propose(loci.threads)
    found = _alternate(search, proposed, narrow)
    if narrow.variances[1:].sum() < STRONG_WAVES * narrow.variances[0]:
        return found
    return min(found, _alternate(search, proposed, WHITE), key=_description_length)


def with_alleles(depth: Measured, alleles: AlleleTrack) -> Measured:
    """Search again with both tracks."""
    search = replace(depth.search, alleles=alleles.for_search(depth.likely))
    return _explained(search, search.settle(search.with_allele_cuts(depth.candidates), search.loose))
