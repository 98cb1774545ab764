"""Recurrent regions: cost of a whole cohort, calibration of q-values, planted targets, and real cohorts."""

import argparse
import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import CNSEG, header, measure, row, run_parts

from cnseg import RecurrentOptions, read_regions, recurrent_regions, write_segments
from cnseg.simulation.cohort import Target, simulate_cohort

RATES = (0.01, 0.05, 0.1, 0.25)
#: A driver is found if a region of at most this many bases names it.
WIDEST = 5_000_000
#: File under fetched/, build, genes known to be gained, and genes known to be lost.
COHORTS = {
    "glioblastoma": (
        "cohort_gbm_tcga/Broad.080528.subtypes.seg.gz",
        "hg18",
        "EGFR CDK4 PDGFRA MDM2 MDM4",
        "CDKN2A PTEN",
    ),
    "glioma": (
        "cohort_glioma_gistic_example/segmentationfile.txt",
        "hg16",
        "EGFR CDK4 PDGFRA MDM2 MDM4",
        "CDKN2A PTEN RB1",
    ),
    "head and neck": ("cohort_fgfr1/hnsc_tcga_hg19.seg.gz", "hg19", "FGFR1 EGFR CCND1", "CDKN2A FAT1"),
    "lung lines": ("cohort_fgfr1/ccle_lung_hg19.seg.gz", "hg19", "MYC EGFR FGFR1 KRAS", "CDKN2A STK11"),
    "breast": ("cohort_fgfr1/brca_tcga_hg38.seg.gz", "hg38", "ERBB2 CCND1 FGFR1 MYC", "PTEN"),
    "pancreas": ("cohort_pdac_gistic2/PDAC_CopyWriteR_segment.tsv", "hg38", "GATA6 KRAS MYC AKT2", "CDKN2A SMAD4"),
    "leukaemia": ("cohort_laml_gistic2/LAML_CBS_segments.tsv.gz", "hg19", "KMT2A ERG", "NF1 ETV6"),
}


def speed(arguments: argparse.Namespace, folder: Path) -> None:
    """`cnseg run` from SEG to annotated regions and the gene matrix, and the search alone."""
    header("samples", "segments", "`run` CPU s", "`run` MB", "`recurrent-regions` CPU s", "`recurrent-regions` MB")
    for samples in arguments.samples:
        write_segments(segments := simulate_cohort(samples, passengers=arguments.passengers)[0], folder / "cohort.seg")
        given = (folder / "cohort.seg", "--genome", "hg19")
        whole = measure(*CNSEG, "run", *given, "--no-report", "--outdir", folder / f"run{samples}")
        alone = measure(
            *CNSEG, "recurrent-regions", *given, "--output", folder / "regions", "--scores", folder / "track"
        )
        row(samples, f"{len(segments):,}", whole.cpu, round(whole.memory), alone.cpu, round(alone.memory))


def calibration(arguments: argparse.Namespace, _: Path) -> None:
    """With no target every region is false, so at most a share q of cohorts should have one at q."""
    options = RecurrentOptions(genome="hg19", region_fdr=max(RATES))
    header("samples", "events each", *(f"region at q <= {rate}" for rate in RATES), "arm at q <= 0.05")
    for samples, passengers in ((5, 3), (15, 12), (50, 40), (150, 25)):
        cohorts = (simulate_cohort(samples, (), passengers=passengers, seed=s)[0] for s in range(arguments.cohorts))
        results = (recurrent_regions(segments, options) for segments in cohorts)
        least = np.array([(min(r.regions["q_value"], default=1), r.arms["q_value"].min()) for r in results])
        shares = [*(np.mean(least[:, 0] <= rate) for rate in RATES), np.mean(least[:, 1] <= 0.05)]
        row(samples, passengers, *shares)


def planted(arguments: argparse.Namespace, _: Path) -> None:
    """Six single-copy targets in 100 tumours with 25 other events each, at the default settings."""
    place = 100_000_000
    header("carriers", "found", "of those, inside the bounds", "median Mb", "false discovery rate")
    for share in (0.05, 0.1, 0.2):
        targets = [Target("", str(chrom), place, place + 1, (-1) ** chrom, share) for chrom in range(2, 8)]
        held, widths, false = [], [], []
        for seed in range(arguments.cohorts // 4):
            segments, truth = simulate_cohort(100, targets, passengers=25, seed=seed)
            regions = recurrent_regions(segments, RecurrentOptions(genome="hg19"), sheet=truth).regions
            wanted = regions["chrom"].map({t.chrom: "gain" if t.change > 0 else "loss" for t in targets})
            true = regions[(regions["type"] == wanted) & ((regions["peak_start"] - place).abs() < WIDEST)]
            held += ((true["start"] <= place) & (place < true["end"])).tolist()
            widths += (true["end"] - true["start"]).tolist()
            false.append((len(regions) - len(true)) / max(len(regions), 1))
        figures = (len(held) / len(false) / len(targets), np.mean(held), np.median(widths) / 1e6, np.mean(false))
        row(share, *figures)


def shared_peaks(lesions: Path, *tables: Path) -> str:
    """Count GISTIC 2.0's peaks at q < 0.01 that a row of each of our tables overlaps, in the same direction."""
    peaks = pd.read_csv(lesions, sep="\t")
    peaks = peaks[(peaks["q values"] < 0.01) & ~peaks["Unique Name"].str.contains("CN values")]
    counts = []
    for ours in (read_regions([table]) for table in tables):
        counts.append(0)
        for name, limits in zip(peaks["Unique Name"], peaks["Wide Peak Limits"], strict=True):
            chrom, start, end = re.split(r"[:(-]", limits.removeprefix("chr"))[:3]
            same = ours[(ours["type"] == ("gain" if name.startswith("Amp") else "loss")) & (ours["chrom"] == chrom)]
            counts[-1] += ((same["start"] < int(end)) & (same["end"] >= int(start))).any()
    return f"{counts[0]} listed and {counts[1]} set aside, of {len(peaks)}"


def real(arguments: argparse.Namespace, folder: Path) -> None:
    """Known drivers in published cohorts, and GISTIC 2.0's peaks where its output came with the data."""
    header("cohort", "regions", "set aside", "drivers named", "missed", "GISTIC's peaks")
    for name, (file, build, gains, losses) in COHORTS.items():
        source, out = arguments.data / "fetched" / file, folder / name
        text = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
        (folder / "input").write_bytes(
            b"".join(line for line in text.splitlines(True) if b"\t" in line)
        )  # one is cut off
        old_genes = arguments.data / "fetched/genes_old_builds" / f"{build}.tsv"
        options = ("--genome", build) * (build != "hg16") + ("--genes", old_genes) * old_genes.exists()
        measure(*CNSEG, "run", folder / "input", *options, "--no-report", "--outdir", out)
        tables = (out / "regions.bed", out / "excluded_regions.bed")
        regions, excluded = (read_regions([table]) for table in tables)
        narrow = regions[regions["end"] - regions["start"] <= WIDEST]
        named = {(r["type"], gene) for r in narrow.to_dict("records") for gene in r["genes"].split(",")}
        wanted = [(kind, gene) for kind, genes in (("gain", gains), ("loss", losses)) for gene in genes.split()]
        missed = [gene for kind, gene in wanted if (kind, gene) not in named]
        lesions = source.with_name("all_lesions.conf_99.txt")
        figures = (
            len(regions),
            len(excluded),
            f"{len(wanted) - len(missed)} of {len(wanted)}",
            " ".join(missed) or "-",
        )
        row(name, *figures, shared_peaks(lesions, *tables) if lesions.exists() else "-")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[500, 5000], help="cohort sizes for speed")
    parser.add_argument("--passengers", type=int, default=100, help="focal events a sample for speed")
    parser.add_argument("--cohorts", type=int, default=200, help="null cohorts of each size")
    run_parts(parser, (speed, calibration, planted), (real,))
