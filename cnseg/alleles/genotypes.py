"""Which sites may be heterozygous, from a normal or from the sample alone, and what else their genotypes show."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cnseg.alleles.emission import Counts, Emission, Intensities
from cnseg.alleles.identity import (
    HOMOZYGOUS_SPREAD,
    MIN_SITES,
    OUTLIERS,
    Checks,
    Stranger,
    find_stranger,
    flanked,
    is_swapped,
    tumour_in_normal,
)
from cnseg.core.arrays import Bools, FloatMatrix, Floats, Ints

#: The alternate allele's fraction in each genotype.
GENOTYPES = np.array([0, 0.5, 1])
#: The chance of each at a site that the normal shows to be heterozygous.
GENOTYPED = np.array([[0.002, 0.996, 0.002]])
#: Population frequencies are rounded to these.
FREQUENCIES = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
#: An X with less than this of the autosomes' heterozygosity is a man's.
MIN_X_HETEROZYGOSITY = 0.25


@dataclass(frozen=True)
class Genotypes:
    """The sites that may be heterozygous: their indices among those given, and the sample's data at them.

    Row `group[site]` of `priors` has the chance of each of GENOTYPES. `heterozygous` flags those that look so.
    """

    kept: Ints
    data: Emission
    priors: FloatMatrix
    group: Ints
    heterozygous: Bools
    stranger: Stranger
    checks: Checks
    has_normal: bool


def _emission(table: pd.DataFrame, prefix: str, rows: Ints) -> Emission:
    """Return a sample's counts, or else its fractions. Those that were folded get either side in turn."""
    ref, alt, baf = (table[prefix + name].to_numpy(np.float64)[rows] for name in ("ref_count", "alt_count", "baf"))
    data: Emission = Counts.of(ref, alt) if np.isfinite(ref).any() else Intensities(baf)
    baf = data.baf
    below, above = np.count_nonzero((baf > 0.2) & (baf < 0.5)), np.count_nonzero((baf > 0.5) & (baf < 0.8))
    return data.mirrored(rows % 2 == 1) if 50 * min(below, above) + MIN_SITES < below + above else data


def _called(normal: Emission) -> Ints:
    """Return the index of each site's likeliest genotype, or 3 if none fits. A normal may be noisy, or hold tumour."""
    if isinstance(normal, Intensities):
        normal = normal.anchored(np.abs(normal.baf - 0.5) > 0.25)
    density = replace(normal, spread=0.06).density(GENOTYPES) * np.array([1, 0.5, 1], np.float32)
    return np.where(density.max(axis=1) > 3 * OUTLIERS, density.argmax(axis=1), 3)


def _calibrated(data: Emission, homozygous: Bools, alternate: Bools) -> tuple[Emission, Stranger]:
    """Learn what homozygous sites look like."""
    if isinstance(data, Intensities):
        return data.anchored(homozygous), Stranger()
    stranger = find_stranger(data.where(homozygous), alternate[homozygous])
    return replace(data, error=stranger.error), stranger


def homozygous_density(data: Emission, stranger: Stranger) -> FloatMatrix:
    """Return each site's density if it has only the reference allele (first column), or only the other."""
    foreign = np.nan_to_num(stranger.fraction) * GENOTYPES
    return replace(data, spread=HOMOZYGOUS_SPREAD).density(np.append(foreign, 1 - foreign)).reshape(
        -1, 2, 3
    ) @ np.array(stranger.genotypes)


def _population_priors(frequency: Floats, seen: Floats) -> tuple[FloatMatrix, Ints]:
    """Return Hardy-Weinberg priors, tilted to give the genotypes' `seen` fractions: a VCF may list only variants."""
    group = np.searchsorted((FREQUENCIES[1:] + FREQUENCIES[:-1]) / 2, frequency)
    group[np.isnan(frequency)] = len(FREQUENCIES)
    p, sizes = FREQUENCIES, np.bincount(group, minlength=len(FREQUENCIES) + 1) / len(group)
    priors = np.vstack([np.column_stack([(1 - p) ** 2, 2 * p * (1 - p), p**2]), seen])
    for _ in range(20):
        priors *= seen / (sizes @ priors)
        priors /= priors.sum(axis=1, keepdims=True)
    return priors, group


def _with_normal(data: Emission, normal: Emission, autosomal: Bools) -> Genotypes | None:
    """None says that the normal is a stranger's."""
    called = _called(normal)
    heterozygous = called == 1
    if is_swapped(data.baf[heterozygous & autosomal]):
        return None
    data, stranger = _calibrated(data, autosomal & (called % 2 == 0), called == 2)
    tested = heterozygous & autosomal
    leaked = tumour_in_normal(data.where(tested), normal.where(tested)) if tested.any() else np.nan
    checks = Checks(stranger.fraction, tumour_in_normal=leaked)
    return Genotypes(
        np.arange(len(called)), data, GENOTYPED, np.zeros_like(called), heterozygous, stranger, checks, True
    )


def _alone(data: Emission, frequency: Floats, autosomal: Bools) -> Genotypes:
    """Genotypes are counted, and homozygous sites measured, where the sample itself shows that there is no LOH."""
    baf = data.baf
    retained = autosomal & flanked(baf, 5)
    retained = retained if np.count_nonzero(retained) >= MIN_SITES else np.ones(len(baf), bool)
    outer = retained & (np.abs(baf - 0.5) > 0.3)
    listed = np.count_nonzero(outer) > 0.25 * np.count_nonzero(retained)  # else the file has heterozygous sites alone
    data, stranger = _calibrated(data, outer & listed, baf > 0.5)
    heterozygous = homozygous_density(data, stranger).max(axis=1) < (1 if listed else 0)
    seen = np.bincount(np.where(heterozygous, 1, 2 * (baf > 0.5))[retained], minlength=3) + 1.0
    priors, group = _population_priors(frequency, seen / seen.sum())
    return Genotypes(np.arange(len(baf)), data, priors, group, heterozygous, stranger, Checks(stranger.fraction), False)


def _x_heterozygosity(heterozygous: Bools, autosomal: Bools, on_x: Bools, x_probes: float) -> float:
    """Rates are for each site or, if the homozygous ones are not listed, for each probe."""
    found, sites = np.count_nonzero(heterozygous & autosomal), np.count_nonzero(autosomal)
    expected = found * (np.count_nonzero(on_x) / max(sites, 1) if found < 0.75 * sites else x_probes * on_x.any())
    return np.count_nonzero(heterozygous & on_x) / expected if expected >= 10 else np.nan


def genotype(table: pd.DataFrame, rows: Ints, autosomal: Bools, on_x: Bools, x_probes: float) -> Genotypes | None:
    """Genotype some rows of a sample's allele table, in the order of the genome. None if they hold no data.

    `autosomal` and `on_x` have a value for each of `rows`; pseudoautosomal sites are neither. `x_probes` is the number
    of probes on X over that on the autosomes.
    """
    data, normal = _emission(table, "", rows), _emission(table, "normal_", rows)
    measured, paired = np.isfinite(data.baf), np.isfinite(normal.baf)
    usable = measured & paired if (measured & paired).any() else measured
    if not usable.any():
        return None
    rows, data, autosomal, on_x = rows[usable], data.where(usable), autosomal[usable], on_x[usable]
    has_normal = bool(paired[usable].all())
    found = _with_normal(data, normal.where(usable), autosomal) if has_normal else None
    if found is None:
        found = _alone(data, table["frequency"].to_numpy(np.float64)[rows], autosomal)
    ratio = _x_heterozygosity(found.heterozygous, autosomal, on_x, x_probes)
    kept = (found.heterozygous | (not found.has_normal)) & ~(on_x & (ratio < MIN_X_HETEROZYGOSITY))
    if not kept.any():
        return None
    return replace(
        found,
        kept=np.flatnonzero(usable)[kept],
        data=found.data.centred(found.heterozygous & kept).where(kept),
        group=found.group[kept],
        heterozygous=found.heterozygous[kept],
        checks=replace(found.checks, swapped_normal=has_normal and not found.has_normal, x_heterozygosity=ratio),
    )
