"""The allele track: breakpoints that only it shows, contamination, a real dilution series, and a whole genome."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import CNSEG, header, measure, row, run_parts
from scoring import Grid, saved

import cnseg
from cnseg import SimulateOptions, simulate

MARGIN = 20
NORMAL = ["normal_ref_count", "normal_alt_count"]


def breakpoints(arguments: argparse.Namespace, folder: Path) -> None:
    """20 tumours with a SNP at 60x on each of 22,000 probes. A hit is within 20 probes."""
    made = simulate(SimulateOptions(count=20, depth=60, seed=arguments.seed))
    grid, truth, probes = Grid(made.table), made.truth, cnseg.normalize(made.table)
    silent = truth["copies"].diff().eq(0) & truth.duplicated(["sample", "chrom"])
    header("tracks", "breakpoints found", "of those with no change in depth", "false")
    for name, alleles in (
        ("depth", None),
        ("alleles too", made.alleles),
        ("no normal", made.alleles.drop(columns=NORMAL)),
    ):
        found = cnseg.bootstrap_fdr(
            probes, cnseg.segment_mdl(probes, alleles=alleles).segments, alleles=alleles
        ).segments
        (true, hits, false), (_, in_depth, _) = (grid.tally(found, own, MARGIN) for own in (truth, truth[~silent]))
        row(name, hits / true, (hits - in_depth) / silent.sum(), false / (hits + false))


def contamination(arguments: argparse.Namespace, folder: Path) -> None:
    """The lowest and highest estimate among 5 such tumours."""
    header("a stranger's DNA", "with a normal", "without")
    for fraction in (0, 0.01, 0.02, 0.05, 0.1):
        made = simulate(SimulateOptions(count=5, depth=60, contamination=fraction, seed=arguments.seed))
        probes, tables = cnseg.normalize(made.table), (made.alleles, made.alleles.drop(columns=NORMAL))
        found = (cnseg.segment_mdl(probes, alleles=table).samples["contamination"] for table in tables)
        row(fraction, *(f"{own.min():.3f} to {own.max():.3f}" for own in found))


def dilution(arguments: argparse.Namespace, folder: Path) -> None:
    """CRL-2324 on Illumina arrays, with no normal: the fraction of each region's probes that is called imbalanced."""
    files = ("dilution_acnr/GSE11976_CRL2324.log2.tsv.gz", "dilution_acnr_baf/GSE11976_CRL2324.baf.tsv.gz")
    ratios, fractions = (pd.read_csv(arguments.data / "fetched" / name, sep="\t") for name in files)
    names = [name for name in ratios if name.startswith("tf")]
    alleles = fractions[["chromosome", "position"]].assign(**{name: fractions[f"baf_{name}"] for name in names})
    calls = cnseg.segment_mdl(cnseg.normalize(ratios), alleles=alleles).copy_numbers
    regions = fractions.groupby(fractions["chromosome"].astype(str))["region"].first()
    calls = calls.assign(
        region=calls["chrom"].map(regions), seen=calls["probes"] * calls["allelic_imbalance"].fillna(False)
    )
    sums = calls.groupby(["region", "sample"])[["seen", "probes"]].sum()
    header("copies", *(f"{int(name[2:])}%" for name in names))
    for region in ("(0,2)", "(0,1)", "(1,2)", "(1,1)", "(2,2)"):
        row(region, *(float(sums["seen"][region, name] / sums["probes"][region, name]) for name in names))


def genome(arguments: argparse.Namespace, folder: Path) -> None:
    """Every stage on 30x genomes, with a SNP in each bin; two thirds of them are made heterozygous."""
    header("bins", "heterozygous sites", "CPU s", "peak MB")
    for probes in (13_600, 136_000):
        made = simulate(SimulateOptions(probes=probes, depth=30, seed=arguments.seed))
        sites = made.alleles
        mixed = np.flatnonzero(sites[NORMAL].min(axis=1) > 3)
        taken = mixed[np.arange(len(sites)) * len(mixed) // len(sites)]  # each bin takes a heterozygous neighbour's
        counts = {name: sites[name].to_numpy()[taken] for name in ("ref_count", "alt_count", *NORMAL)}
        sites = sites.assign(**counts)[np.arange(len(sites)) % 3 > 0]
        inputs = (saved(made.table, folder / "in.tsv"), "--alleles", saved(sites, folder / "alleles.tsv"))
        cost = measure(*CNSEG, "run", *inputs, "--outdir", folder / f"out{probes}", "--no-report")
        row(f"{len(made.table):,}", f"{len(sites):,}", cost.cpu, round(cost.memory))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    run_parts(parser, (breakpoints, contamination, genome), real=(dilution,))
