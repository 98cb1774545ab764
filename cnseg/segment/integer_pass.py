"""The second pass of segment-mdl: once a purity says where whole copy numbers sit, segment again among those levels.

A level that is known need not be paid for, so shorter and fainter events are worth describing, and ends are placed
more exactly. Subclones and amplicons lie between the states: a segment that its own level describes better stays.
"""

from collections.abc import Callable

import numpy as np

from cnseg.core.arrays import Bools, Floats, Ints
from cnseg.core.workers import ordered_map
from cnseg.segment.profile import Profile

COPIES = np.arange(8)
UNSEEN_SEGMENTS, UNSEEN_DECAY = 2.0, 0.4  # of the commonest state, added to the counts; fewer for each copy from it
UNSEEN_CUTS, UNSEEN_PROBES = 3.0, 60.0
OWN_LEVEL_PENALTY = 12.0  # nats for a segment to leave the integer states: its level, and an end


def _chain(state: Ints, length: Ints, cut: Bools) -> tuple[Floats, Floats]:
    """Return how often each state is entered, and the chance of leaving it at a probe: one for all altered states."""
    commonest = np.bincount(state, length).argmax()
    entered = np.bincount(state, minlength=len(COPIES)) + UNSEEN_SEGMENTS * UNSEEN_DECAY ** np.abs(COPIES - commonest)
    altered = state != commonest
    leave = (np.bincount(altered, cut, 2) + UNSEEN_CUTS) / (np.bincount(altered, length, 2) + UNSEEN_PROBES)
    return entered / entered.sum(), np.where(commonest == COPIES, leave[0], leave[1])


def integer_edges(profile: Profile, edges: Ints, expected: Callable[[str, Ints], Floats]) -> Ints:
    """Return new edges. `expected` gives the log2 of each copy number on a chromosome."""
    from cnseg.segment.kernels.states import median_states, smoothed_wave

    depth, log_odds, wave = profile.depth, profile.measured.search.log_odds, profile.depth.waves.local
    levels = np.array([expected(name, COPIES) for name in profile.chromosomes])
    chromosome, means = np.searchsorted(profile.offsets, edges[:-1], "right") - 1, depth.means(edges[:-1], edges[1:])
    nearest = np.abs(levels[chromosome] - means[:, None]).argmin(axis=1)
    frequencies, leave = _chain(nearest, np.diff(edges), np.append(np.diff(chromosome) == 0, False))
    cut_penalty = -np.log(leave.max())

    def search(number: int) -> Ints:
        rows = slice(*np.searchsorted(chromosome, [number, number + 1]))
        span = slice(*profile.offsets[number : number + 2])
        old, precision = edges[rows.start : rows.stop + 1] - span.start, depth.precision[span] / wave[0]
        values, free = depth.values[span], np.repeat(means[rows], np.diff(old))
        if wave[1]:  # take out the wave, as it shows around the free segments
            root = np.sqrt(precision)
            values = values - smoothed_wave((values - free) * root, wave) / root
        states = median_states(values, precision, log_odds[span], levels[number], frequencies, leave)
        new = 1 + np.flatnonzero(states[1:] != states[:-1])
        loss = np.add.reduceat(precision * ((values - levels[number][states]) ** 2 - (values - free) ** 2), old[:-1])
        inside = np.searchsorted(new, old[1:]) - np.searchsorted(new, old[:-1], "right")
        stays = loss / 2 + cut_penalty * inside > OWN_LEVEL_PENALTY
        new = new[~stays[np.searchsorted(old, new, "right") - 1] & np.isfinite(log_odds[span][new])]
        return span.start + np.concatenate([new, old[:-1][stays], old[1:][stays]])

    return np.unique(np.concatenate([profile.offsets, *ordered_map(search, range(len(levels)), profile.threads)]))
