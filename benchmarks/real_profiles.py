"""Segments and calls on public profiles, beside karyotypes, array CGH and CNVkit."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import header, row, run_parts
from scoring import METHODS, Grid, Run

from cnseg import read_segments
from cnseg.core.genome import chromosome_key

AUTOSOMES = [str(number) for number in range(1, 23)]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t")


def autosomal(chromosomes: pd.Series) -> pd.Series:
    return chromosomes.astype("str").map(chromosome_key).isin(AUTOSOMES)


def coriell(arguments: argparse.Namespace, folder: Path) -> None:
    """15 Coriell cell lines on BAC arrays, with 22 alterations confirmed by karyotype."""
    path = arguments.data / "fetched/coriell/coriell15.tsv"
    probes, truth = read(path), read(path.with_name("truth.tsv"))
    header("method", "confirmed alterations found", "other autosomes with a call")
    for name, options in METHODS.items():
        calls, found, others = Run(folder, path, *options).calls, 0, 0
        for sample, events in truth.groupby("sample"):
            called = pd.Series(Grid(probes).values(calls, sample, "direction"))[probes[sample].notna()]
            for event in events.itertuples():
                inside = called.loc[event.first_row - 1 : event.last_row - 1]
                found += (inside == (1 if event.type == "gain" else -1)).mean() >= 0.5
            others += len(set(probes["chromosome"][called.index[called != 0]]) - {*events["chromosome"], 23})
        row(name, found, others)


def glioblastoma(arguments: argparse.Namespace, folder: Path) -> None:
    """The MDL paper's two glioblastomas. GBM31's first 538 probes are a shallow loss."""
    fetched = arguments.data / "fetched"
    gbm29, gbm31 = fetched / "gbm_lai2005/GBM29_chr7.tsv", fetched / "gbm_lai2005/GBM31_chr13.tsv"
    grid = Grid(read(gbm31).rename(columns={"end": "position"}))
    header("method", "GBM29's amplified stretches", "EGFR", "GBM31's probes called right")
    for name, options in METHODS.items():
        run = Run(folder, gbm29, *options, "--genes", fetched / "genes_old_builds/hg16.tsv")
        stretches = (np.diff((run.calls["call"] == "amplification").astype(int), prepend=0) == 1).sum()
        egfr = run.table("genes.tsv").set_index("gene")["call"]["EGFR"]
        called = grid.values(Run(folder, gbm31, *options).calls, "GBM31", "direction")
        row(name, stretches, egfr, np.mean(called == -1 * (np.arange(len(called)) < 538)))


def melanoma(arguments: argparse.Namespace, folder: Path) -> None:
    """Capture panels of 3 normals and 6 melanomas, which also have array CGH."""
    source = arguments.data / "fetched/cnvkit_melanoma"
    paths = {path.name.removesuffix(".cnr.gz"): path for path in sorted(source.glob("*.cnr.gz"))}
    arrays = read_segments(sorted(source.glob("aCGH_GenePattern_*.seg")))
    found = {
        name: Run(folder, *paths.values(), "--genome", "hg19", *METHODS[name]).segments for name in ("MDL", "lasso")
    }
    found["CNVkit"] = read_segments([source / f"{sample}.cns" for sample in paths])
    header("method", "breakpoints in the normals", "correlation of the tumours with their arrays")
    for name, segments in found.items():
        normal = segments["sample"].str.endswith("N") & autosomal(segments["chrom"])
        agreement = []
        for sample in (sample for sample in paths if not sample.endswith("N")):
            bins = read(paths[sample])
            grid = Grid(bins.assign(position=(bins["start"] + bins["end"]) // 2)[autosomal(bins["chromosome"])])
            pair = (grid.values(segments, sample, "log2"), grid.values(arrays, sample, "log2") / np.log10(2))
            agreement.append(np.corrcoef(np.clip(pair, -2, 2))[0, 1])
        row(name, normal.sum() - 3 * 22, np.mean(agreement))


if __name__ == "__main__":
    run_parts(argparse.ArgumentParser(description=__doc__), (), (coriell, glioblastoma, melanoma))
