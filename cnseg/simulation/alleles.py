"""Allele counts of a tumour and its normal, with a known truth."""

import numpy as np

from cnseg.core.arrays import Floats, Ints
from cnseg.core.mixture import Mixture

#: The odds of reading the alternate allele, the rate of false reads, and the beta-binomial's concentration.
BIAS, ERROR, CONCENTRATION = 0.95, 0.002, 400
#: The chance that a tumour's segment has lost an allele though it has two copies or more, or that its last part has.
LOH = 0.15


def draw_minor(rng: np.random.Generator, copies: Floats, first: Ints, with_loh: bool) -> Floats:
    """Return each probe's minor copies, given the `first` probe of each segment: as near to balance as can be, or 0."""
    minor = np.where(copies < 2, np.maximum(copies - 1, 0), np.floor(copies / 2).clip(max=2))
    for start, end in zip(first, [*first[1:], len(copies)], strict=True):
        if with_loh and copies[start] % 1 == 0 and rng.random() < LOH:
            minor[rng.choice([start, (start + end) // 2]) : end] = 0
    return minor


def _reads(rng: np.random.Generator, depth: Floats, fraction: Floats) -> tuple[Ints, Ints]:
    chance = np.clip(BIAS * fraction / (BIAS * fraction + 1 - fraction), ERROR, 1 - ERROR)
    total = rng.poisson(depth)
    alt = rng.binomial(total, rng.beta(CONCENTRATION * chance, CONCENTRATION * (1 - chance)))
    return total - alt, alt


def draw_counts(
    rng: np.random.Generator, mixture: Mixture, copies: Floats, minor: Floats, depth: int, contamination: float
) -> dict[str, Ints]:
    """Return the counts at one common SNP a probe. `contamination` is the fraction of the tumour's that is foreign."""
    n, dose = len(copies), np.maximum(mixture.dose(copies), 1e-9)
    genotype, stranger = rng.binomial(2, rng.uniform(0.05, 0.8, n), (2, n)) / 2
    fraction = mixture.dose(minor, 1) / dose
    fraction = np.where(genotype == 0.5, np.where(rng.random(n) < 0.5, fraction, 1 - fraction), genotype)
    capture, own = depth * rng.lognormal(0, 0.3, n), (1 - contamination) * dose / dose.mean()
    total = own + contamination
    counts = (
        *_reads(rng, capture * total, (own * fraction + contamination * stranger) / total),
        *_reads(rng, capture, genotype),
    )
    return dict(zip(("ref_count", "alt_count", "normal_ref_count", "normal_alt_count"), counts, strict=True))
