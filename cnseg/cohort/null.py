"""What chance gives when each sample's profile is shifted around the genome on its own. Exact: nothing is sampled."""

from dataclasses import dataclass

import numpy as np

from cnseg.cohort.events import Events, sample_steps
from cnseg.core.arrays import Floats, Ints
from cnseg.core.stats import benjamini_hochberg

#: Smaller probabilities are dropped, which keeps the convolutions short. It is the least p- or q-value reported.
LEAST_PROBABILITY = 1e-100


@dataclass(frozen=True)
class _Sum:
    """The summed score of some samples: `mass[i]` is its chance of being `least + i`, and `rises[i]` is how many
    times along the genome it is expected to rise from that score or less to above it."""

    least: int
    mass: Floats
    rises: Floats

    def plus(self, other: "_Sum") -> "_Sum":
        """A rise of the total is a rise of one part, lifted by wherever the other part stands."""
        mass = np.convolve(self.mass, other.mass)
        rises = np.convolve(self.rises, other.mass) + np.convolve(self.mass, other.rises)
        kept = np.flatnonzero(mass + rises > LEAST_PROBABILITY)
        span = slice(kept[0], kept[-1] + 1)
        return _Sum(self.least + other.least + int(kept[0]), mass[span], rises[span])


def _total(parts: list[_Sum]) -> _Sum:
    """Add by halves: the spread of m samples grows as the root of m, so each level of the tree costs the same."""
    if len(parts) <= 1:
        return parts[0] if parts else _Sum(0, np.ones(1), np.zeros(1))
    return _total(parts[: len(parts) // 2]).plus(_total(parts[len(parts) // 2 :]))


def _from_zero(total: _Sum, values: Floats) -> Floats:
    return np.concatenate([np.zeros(total.least), values])


def _tail(total: _Sum) -> Floats:
    return np.cumsum(_from_zero(total, total.mass)[::-1])[::-1]


def _looked_up(table: Floats, index: Ints) -> Floats:
    return np.maximum(np.append(table, 0.0)[np.minimum(index, table.size)], LEAST_PROBABILITY)


def _one_sample(position: Ints, score: Ints, genome_length: int) -> _Sum:
    """`score[i]` holds from `position[i]` to the next position, and the last score is 0."""
    size = int(score.max()) + 1
    lengths = np.bincount(score[:-1], np.diff(position), size)
    lengths[0] = max(genome_length - lengths[1:].sum(), 0)
    before = np.concatenate([[0], score[:-1]])
    rising = score > before
    rises = np.cumsum(np.bincount(before[rising], minlength=size) - np.bincount(score[rising], minlength=size))
    return _Sum(0, lengths / lengths.sum(), rises.astype(np.float64))


def shifted(events: Events, genome_length: int) -> _Sum:
    """Return the cohort's score at a random place."""
    sample, position, score = sample_steps(events)
    cuts = np.flatnonzero(np.diff(sample)) + 1
    profiles = zip(np.split(position, cuts), np.split(score, cuts), strict=True) if len(events) else ()
    return _total([_one_sample(*profile, genome_length) for profile in profiles])


class ChancePeaks:
    """For each cohort score, how many separate stretches of the genome are expected to reach it by chance."""

    def __init__(self, events: Events, genome_length: int) -> None:
        total = shifted(events, genome_length)
        expected = np.maximum(np.append(1.0, _from_zero(total, total.rises)[:-1]), _tail(total))
        # Near the mean, stretches merge and grow fewer, which does not make a lower score any rarer.
        self._expected = np.maximum.accumulate(expected[::-1])[::-1]

    def reaching(self, score: Ints | int) -> Floats:
        return _looked_up(self._expected, np.asarray(score))


class ChanceAtTips:
    """How many of `count` chromosome ends are expected to reach each score, if each sample's ends are shuffled.

    `tips` numbers the end that each event runs to, and `inside` is the score that all other events give a place.
    """

    def __init__(self, events: Events, tips: Ints, count: int, inside: _Sum) -> None:
        samples, row = np.unique(events.sample, return_inverse=True)
        cells, cell = np.unique(row * count + tips, return_inverse=True)
        scores, parts = np.bincount(cell, events.score).astype(np.int64), []
        for own in np.split(scores, np.searchsorted(cells, np.arange(1, len(samples)) * count)):
            mass = np.bincount(own, minlength=1) / count
            mass[0] = 1 - len(own) / count
            parts.append(_Sum(0, mass, np.zeros(len(mass))))
        self._expected = count * _tail(inside.plus(_total(parts)))

    def reaching(self, score: int) -> float:
        return float(_looked_up(self._expected, np.asarray(score)))


def count_tail(chances: Floats, counts: Ints) -> Floats:
    """Return the probability of at least each of `counts` successes in independent trials with these chances."""
    trials = [_Sum(0, np.array([1 - chance, chance]), np.zeros(2)) for chance in chances if chance > 0]
    return np.minimum(_looked_up(_tail(_total(trials)), counts), 1)


def step_up(expected: Floats) -> Floats:
    """Return Benjamini-Hochberg q-values, given for each finding how many as strong are expected by chance."""
    return np.maximum(benjamini_hochberg(expected), LEAST_PROBABILITY)
