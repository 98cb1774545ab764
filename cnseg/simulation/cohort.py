"""Cohorts of segments with known recurrent targets, for tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cnseg.core.arrays import rounded
from cnseg.core.genome import Genome
from cnseg.core.schemas.segments import SEGMENTS

PROBE_SPACING = 2000
#: A focal event reaches this far on each side of its centre, and further by an exponential distance with this mean.
MIN_REACH, MEAN_REACH = 50_000, 1_500_000
#: Copies that an event adds: losses are single, and some gains are amplifications.
PASSENGER_CHANGES, ARM_CHANGES = (-1, -1, -1, 1, 1, 2), (-1, 1)


@dataclass(frozen=True)
class Target:
    """A `share` of the tumours gain `change` copies over a stretch.

    A `focal` event reaches past it by another distance in each sample, a `broad` one is exactly the stretch, and a
    `germline` one is exactly the stretch in the normal cells too.
    """

    name: str
    chrom: str
    start: int
    end: int
    change: int
    share: float
    kind: str = "focal"


#: In hg19.
EXAMPLE_TARGETS = (
    Target("EGFR", "7", 55_086_000, 55_280_000, 8, 0.4),
    Target("FGFR1", "8", 38_268_000, 38_328_000, 5, 0.3),
    Target("CDKN2A", "9", 21_966_000, 21_996_000, -2, 0.4),
    Target("chromosome 7", "7", 0, 159_138_663, 1, 0.5, "broad"),
    Target("chromosome 10", "10", 0, 135_534_747, -1, 0.5, "broad"),
    Target("inherited deletion", "4", 69_370_000, 69_490_000, -1, 0.4, "germline"),
)


def _events(
    rng: np.random.Generator, sizes: dict[str, int], targets: Sequence[Target], passengers: float, broad_share: float
) -> list[Target]:
    """Return one tumour's events."""
    keys, lengths = list(sizes), np.array(list(sizes.values()))
    events = [target for target in targets if rng.random() < target.share]
    for index in rng.choice(len(keys), rng.poisson(passengers), p=lengths / lengths.sum()):
        centre = int(rng.integers(lengths[index]))
        events.append(Target("", keys[index], centre, centre, int(rng.choice(PASSENGER_CHANGES)), 1))
    for index in np.flatnonzero(rng.random(len(keys)) < broad_share):
        events.append(Target("", keys[index], 0, int(lengths[index]), int(rng.choice(ARM_CHANGES)), 1, "broad"))
    reaches = (MIN_REACH + rng.exponential(MEAN_REACH, (len(events), 2))) // PROBE_SPACING * PROBE_SPACING
    reaches[[event.kind != "focal" for event in events]] = 0
    return [
        Target(e.name, e.chrom, max(e.start - left, 0), min(e.end + right, sizes[e.chrom]), e.change, 1, e.kind)
        for e, (left, right) in zip(events, reaches.astype(int).tolist(), strict=True)
    ]


def simulate_cohort(
    samples: int,
    targets: Sequence[Target] = EXAMPLE_TARGETS,
    *,
    passengers: float = 12,
    broad_share: float = 0.15,
    purities: tuple[float, float] = (0.5, 0.95),
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the segments (SEGMENTS) of hg19's autosomes, and each `sample` with its `purity` and `targets`.

    Besides the targets, a tumour has `passengers` random focal events on average, and `broad_share` of its
    chromosomes gained or lost. The first samples are the same whatever the number of samples.
    """
    sizes = {key: size for key, size in Genome.of("hg19").sizes.items() if key.isdecimal()}
    keys, origins = np.array(list(sizes)), np.cumsum([0, *sizes.values()])
    origin = dict(zip(sizes, origins.tolist(), strict=False))
    tables, truth = [], []
    for index in range(samples):
        name, rng = f"T{index + 1:03d}", np.random.default_rng([seed, index])
        purity = round(rng.uniform(*purities), 2)
        events = _events(rng, sizes, targets, passengers, broad_share)
        spans = np.array([(origin[e.chrom] + e.start, origin[e.chrom] + e.end) for e in events], dtype=np.int64)
        edges = np.unique(np.append(origins, spans))
        tumour, normal = np.full(edges.size - 1, 2), np.full(edges.size - 1, 2)
        for event, (first, after) in zip(events, np.searchsorted(edges, spans), strict=True):
            tumour[first:after] += event.change
            normal[first:after] += event.change * (event.kind == "germline")
        chrom, probes = np.searchsorted(origins, edges[:-1], "right") - 1, np.ceil(np.diff(edges) / PROBE_SPACING)
        ratio = np.maximum(purity * np.maximum(tumour, 0) + (1 - purity) * normal, 0.05) / 2
        log2 = rounded(np.log2(ratio) + rng.normal(0, np.hypot(0.01, 0.2 / np.sqrt(probes))), 3)
        columns = (name, keys[chrom], edges[:-1] - origins[chrom], edges[1:] - origins[chrom], probes, log2)
        tables.append(pd.DataFrame(dict(zip(SEGMENTS, columns, strict=True))))
        truth.append((name, purity, [event.name for event in events if event.name]))
    return pd.concat(tables, ignore_index=True), pd.DataFrame(truth, columns=["sample", "purity", "targets"])
