"""Calls of whole chromosome arms."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cnseg.copynumber.calls import SegmentCalls
from cnseg.core.arrays import Floats, Ints
from cnseg.core.genome import Genome
from cnseg.core.segments import Segments

#: An arm with segments along less of its length than this is left out: they cannot speak for the rest.
LEAST_COVERED = 0.2


@dataclass(frozen=True)
class Arms:
    """`chrom` indexes the sample's chromosomes, or is -1 for one without segments."""

    name: list[str]
    key: list[str]
    chrom: Ints
    start: Ints
    end: Ints


@dataclass(frozen=True)
class ArmCalls:
    """`rows` are the arms that have data. Copy number and log2 are the median segment's.

    The copy number is NaN if that segment is subclonal, or if its call is not the arm's.
    """

    rows: Ints
    call: Ints
    copy_number: Floats
    log2: Floats
    gained_share: Floats
    lost_share: Floats


@cache
def _build_arms(build: str) -> tuple[list[str], list[str], Ints, Ints]:
    table = Genome.of(build).arms
    table = table[~table["acrocentric"]]
    return table["arm"].tolist(), table["chrom"].tolist(), table["start"].to_numpy(), table["end"].to_numpy()


def arms_of(levels: Segments, names: list[str], build: str | None) -> Arms:
    """Return the build's arms or, without one, each chromosome from its first segment to its last."""
    if build:
        name, keys, start, end = _build_arms(build)
        chrom = np.array([levels.keys.index(key) if key in levels.keys else -1 for key in keys])
        return Arms(name, keys, chrom, start, end)
    start, end = np.full(len(names), np.iinfo(np.int64).max), np.zeros(len(names), dtype=np.int64)
    np.minimum.at(start, levels.chrom, levels.start)
    np.maximum.at(end, levels.chrom, levels.end)
    return Arms(names, list(levels.keys), np.arange(len(names)), start, end)


def _overlaps(arms: Arms, levels: Segments) -> tuple[Ints, Ints, Ints]:
    """Return each pair of an arm and a segment of its chromosome, with the bases that they share."""
    order = np.argsort(levels.chrom, kind="stable")
    first, last = (np.searchsorted(levels.chrom[order], arms.chrom, side) for side in ("left", "right"))
    arm = np.repeat(np.arange(len(first)), last - first)
    segment = order[np.arange(len(arm)) + (last - np.cumsum(last - first))[arm]]
    bases = np.minimum(arms.end[arm], levels.end[segment]) - np.maximum(arms.start[arm], levels.start[segment])
    return arm, segment, bases.clip(0)


def call_arms(
    arms: Arms, levels: Segments, calls: SegmentCalls, least_share: float, unlisted_copies: float | None
) -> ArmCalls:
    """Call each arm of which `least_share` is gained, or lost.

    With `unlisted_copies`, what no segment covers has that many copies and a log2 of 0, on autosomes and on any other
    chromosome that has a segment.
    """
    arm, segment, bases = _overlaps(arms, levels)
    whole = np.where(calls.subclonal, np.nan, calls.copy_number)
    values = np.column_stack([levels.log2, whole, np.sign(calls.call)])[segment]
    length = arms.end - arms.start
    if unlisted_copies is not None:
        autosomal = levels.genome.are(arms.key, "autosome", "unplaced")
        rest = (length - np.bincount(arm, bases, len(length))).clip(0) * (autosomal | (arms.chrom >= 0))
        neutral = np.column_stack([0 * rest, np.where(autosomal, unlisted_copies, np.nan), 0 * rest])
        arm, bases, values = np.append(arm, np.arange(len(rest))), np.append(bases, rest), np.vstack([values, neutral])
    order = np.lexsort((values[:, 0], arm))
    arm, bases, (log2, copy_number, sign) = arm[order], bases[order], values[order].T

    covered = np.bincount(arm, bases, len(length))
    rows = np.flatnonzero(covered >= LEAST_COVERED * length)
    median = np.searchsorted(np.cumsum(bases), (np.cumsum(covered) - covered / 2)[rows])
    gained, lost = (np.bincount(arm, bases * (sign == way), len(length))[rows] / covered[rows] for way in (1, -1))
    call = (gained >= least_share).astype(np.int64) - (lost >= least_share)
    return ArmCalls(rows, call, np.where(sign[median] == call, copy_number[median], np.nan), log2[median], gained, lost)
