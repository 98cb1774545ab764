"""Purity, ploidy and allele-specific copy numbers, on simulated and on real tumour-normal pairs.

`--peers` needs Rscript with ASCAT and facets.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import header, measure, row, run_parts
from scoring import PEERS, Grid, Run, saved

from cnseg.core.arrays import Floats
from cnseg.core.genome import Genome
from cnseg.core.mixture import Mixture

#: Sites, the share of them that is heterozygous, and the tumour's depth.
DESIGNS = {"exome": (50_000, 0.2, 90), "gene panel": (12_000, 0.15, 400)}
PAIRS = 40


def _karyotypes(data: Path) -> list[pd.DataFrame]:
    """Real tumours of which a fifth is altered, without the shattered and the implausible."""
    paths = sorted(data.glob("fetched/karyotypes/tcga_*.tsv.gz"))
    table = pd.concat(pd.read_csv(path, sep="\t", dtype={"chromosome": str}) for path in paths)
    table = table[table["chromosome"].str.isdecimal()].rename(columns={"chromosome": "chrom"})

    def is_usable(rows: pd.DataFrame) -> bool:
        share = (rows["end"] - rows["start"]).groupby(rows["major"] + rows["minor"]).sum()
        share /= share.sum()
        plausible = len(rows) <= 400 and share.get(0, 0) < 0.01 and share.idxmax() <= 4
        return plausible and rows["chrom"].nunique() == 22 and share.max() <= 0.8

    return [rows for _, rows in table.groupby("sample") if is_usable(rows)]


def _sites(rng: np.random.Generator, count: int) -> pd.DataFrame:
    bands = Genome.of("hg38").cytobands.query("chrom.str.isdecimal() and stain.str.contains('gneg|gpos')")
    bands = bands.sample(count, replace=True, weights=bands["end"] - bands["start"], random_state=rng)
    sites = {"chromosome": bands["chrom"].astype(int), "position": rng.integers(bands["start"], bands["end"]) + 1}
    return pd.DataFrame(sites).drop_duplicates().sort_values(["chromosome", "position"], ignore_index=True)


def _reads(rng: np.random.Generator, depth: Floats, fraction: Floats, file: str) -> dict[str, object]:
    """Counts with a bias towards the reference, base errors and overdispersion, in snp-pileup's columns."""
    seen = (fraction / (fraction + (1 - fraction) / 0.94)).clip(0.002, 0.998)
    total = rng.poisson(depth)
    other = rng.binomial(total, rng.beta(500 * seen, 500 * (1 - seen)))
    return {f"{file}R": total - other, f"{file}A": other, f"{file}E": 0, f"{file}D": 0}


def _write_pair(
    rng: np.random.Generator, karyotype: pd.DataFrame, design: str, path: Path
) -> tuple[Mixture, pd.DataFrame]:
    """Return the true mixture, and the clonal sites with their copies. A tenth of the chromosomes are subclonal."""
    count, heterozygous, depth = DESIGNS[design]
    sites, purity = _sites(rng, count), rng.uniform(0.15, 0.95)
    copies = np.array([Grid(sites).values(karyotype, karyotype["sample"].iloc[0], name) for name in ("major", "minor")])
    cells = np.where(rng.random(23) < 0.1, rng.uniform(0.3, 0.7, 23), 1)[sites["chromosome"]]
    major, minor = cells * copies + (1 - cells) * (1 + ((copies[0] > 1).mean() > 0.5))
    mixture, count = Mixture(purity, (major + minor).mean()), len(sites)
    genotype = rng.choice(3, count, p=[0.75 - heterozygous, heterozygous, 0.25]) / 2
    lesser = mixture.allele_fraction(major + minor, minor)
    fraction = np.where(genotype == 0.5, np.where(rng.random(count) < 0.5, lesser, 1 - lesser), genotype)
    wave = np.convolve(rng.normal(size=count), np.sqrt(1 - 0.95**2) * 0.95 ** np.arange(100), "same")
    noise = rng.uniform(0.08, 0.2) * (rng.normal(size=count) * np.where(rng.random(count) < 0.003, 6, 1) + wave / 3)
    capture = depth * rng.lognormal(0, 0.35, count)
    ratio = mixture.dose(major + minor) / mixture.dose(mixture.ploidy) * np.exp2(noise)
    counts = _reads(rng, 0.7 * capture, genotype, "File1") | _reads(rng, capture * ratio, fraction, "File2")
    sites.rename(columns=str.title).assign(Ref="A", Alt="G", **counts).to_csv(path, index=False)
    return mixture, sites.assign(major=copies[0], minor=copies[1])[cells == 1].reset_index(drop=True)


def _judge(calls: pd.DataFrame, fit: pd.Series, truth: Mixture, sites: pd.DataFrame) -> dict[str, float]:
    major, minor = (Grid(sites).values(calls, str(fit.name), name) for name in ("major", "minor"))
    lost, called = (sites["minor"] == 0) & (sites["major"] > 0), (minor == 0) & (major > 0)
    purity, ploidy = abs(fit["purity"] - truth.purity), abs(fit["ploidy"] - truth.ploidy)
    return {
        "right": purity <= 0.05 and ploidy <= 0.3,
        "states": ((major == sites["major"]) & (minor == sites["minor"])).mean(),
        "wrong": fit["purity_status"] == "estimated" and (purity > 0.1 or ploidy > 0.5),
        "both": (lost & called).sum(),
        "either": (lost | called).sum(),
    }


def _peer(name: str, paths: list[Path]) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """Return the segments, the fits and the CPU time of a pair. Any fit that a peer gives counts as `estimated`."""
    measure("Rscript", PEERS / "alleles.R", name, output := paths[0].with_name("peer.tsv"), *paths)
    calls = pd.read_csv(output, sep="\t")
    fits = calls.groupby("sample").first().reindex([path.stem for path in paths])
    return calls, fits.assign(purity_status="estimated"), fits["cpu_s"].mean()


def simulated(arguments: argparse.Namespace, folder: Path) -> None:
    """Real karyotypes at purities from 0.15 to 0.95, under simulated sequencing with a matched normal."""
    rng, karyotypes = np.random.default_rng(1), _karyotypes(arguments.data)
    header("design", "program", "fit right", "both alleles right", "LOH", "estimated yet wrong", "CPU s a pair")
    for design in DESIGNS:
        paths = [folder / f"T{number}.csv" for number in range(PAIRS)]
        truths = [_write_pair(rng, karyotypes[rng.integers(len(karyotypes))], design, path) for path in paths]
        run = Run(folder, *paths, "--genome", "hg38", "--threads", 1)
        results = {"cnseg": (run.calls, run.samples, run.cost.cpu / PAIRS)}
        results |= {name: _peer(name, paths) for name in ("ASCAT", "FACETS") if arguments.peers}
        for name, (calls, fits, cpu) in results.items():
            judged = (_judge(calls, fits.loc[path.stem], *truth) for path, truth in zip(paths, truths, strict=True))
            mean = pd.DataFrame(judged).mean()
            row(design, name, mean["right"], mean["states"], mean["both"] / mean["either"], mean["wrong"], cpu)


def _clonet(source: Path, sample: str, path: Path) -> Path:
    """Join CLONET's two pileups as snp-pileup would have written them."""
    tables = []
    for file, role in (("File1", "normal"), ("File2", "tumor")):
        table = pd.read_csv(source / f"{sample}_{role}_pileup.tsv.gz", sep="\t").set_index(["chr", "pos"])
        other = (table["af"] * table["cov"]).round().astype(int)
        tables.append(pd.DataFrame({f"{file}R": table["cov"] - other, f"{file}A": other, f"{file}E": 0, f"{file}D": 0}))
    joined = tables[0].join(tables[1], how="inner").rename_axis(["Chromosome", "Position"]).reset_index()
    joined.insert(2, "Ref", "N")
    joined.insert(3, "Alt", "N")
    return saved(joined, path)


def real(arguments: argparse.Namespace, folder: Path) -> None:
    """Real pairs, as purity / ploidy / CPU s. The peers' are their stored fits, and no fit is a measurement."""
    data = arguments.data / "fetched"
    pairs = [
        ("stomach", "facets_stomach", data / "facets_stomach/stomach.csv.gz", "hg19"),
        ("example", "sequenza", data / "sequenza/example.seqz.txt.gz", "hg19"),
        ("impact", "facets2n", next(data.glob("facets2n/Normal_Tumor*")), "hg19"),
    ]
    names = [f"sample{number}" for number in range(1, 6)]
    pairs += [(name, "clonet", _clonet(data / "clonet", name, folder / f"{name}.tsv"), "hg38") for name in names]
    header("sample", "cnseg", "status", "alternatives", "ASCAT", "FACETS")
    for name, source, path, build in pairs:
        run = Run(folder, path, "--genome", build, "--threads", 1)
        ours, theirs = run.samples.iloc[0], []
        for peer in ("ascat", "facets"):
            stored = data / source / "peers" / f"{peer}.fit.tsv"
            fit = pd.read_csv(stored, sep="\t", index_col="sample").loc[name] if stored.exists() else None
            theirs.append("" if fit is None else f"{fit['purity']:.2f} / {fit['ploidy']:.2f} / {fit['cpu_s']:.1f}")
        fitted = f"{ours['purity']:.2f} / {ours['ploidy']:.2f} / {run.cost.cpu:.1f}"
        row(f"{source}, {name}", fitted, ours["purity_status"], ours["purity_alternatives"], *theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true", help="run ASCAT and FACETS on the simulated pairs too")
    run_parts(parser, (), (simulated, real))
