"""Detection of faint tumours: real karyotypes laid over healthy donors' real plasma."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from measuring import header, row, run_parts

import cnseg
from cnseg.core.genome import STRIDE

FRACTIONS = {"alone": (0, 0.01, 0.02, 0.03, 0.05, 0.1), "after a first sample": (0, 0.0025, 0.005, 0.01, 0.02)}
FIRST, FOLDS, MIN_ALTERED = 0.3, 3, 0.2


def karyotypes(data: Path, bins: pd.DataFrame) -> list[np.ndarray]:
    """Return the copies over their mean, less one, of the tumours with a fifth of the genome or more altered."""
    places = bins["chromosome"].astype(int) * STRIDE + (bins["start"] + bins["end"]) // 2
    found = []
    for path in sorted(data.glob("fetched/karyotypes/tcga_*.tsv.gz")):
        table = pd.read_csv(path, sep="\t", dtype={"chromosome": str}).query("chromosome.str.isdecimal()")
        for _, own in table.astype({"chromosome": int}).sort_values(["chromosome", "start"]).groupby("sample"):
            starts = own["chromosome"] * STRIDE + own["start"] * own["chromosome"].duplicated()
            copies = (own["major"] + own["minor"]).to_numpy()[np.searchsorted(starts, places, "right") - 1]
            if own["chromosome"].nunique() == 22 and np.bincount(copies).max() <= (1 - MIN_ALTERED) * len(copies):
                found.append(copies / copies.mean() - 1)
    return found


def trial(donors: pd.DataFrame, tested: list[str], library: list[np.ndarray], repeats: int) -> pd.DataFrame:
    """Return the sample table of mixtures over some donors, with the other donors as the panel of normals."""
    rng, columns, rows = np.random.default_rng(len(donors) + len(tested[0])), {}, []

    def add(donor: str, karyotype: np.ndarray, fraction: float, kind: str, patient: str | None) -> None:
        rows.append((name := f"S{len(rows)}", patient, kind, fraction))
        columns[name] = donors[donor] + np.log2(1 + fraction * karyotype)

    for donor, other in zip(tested, np.roll(tested, 1), strict=True):
        for number in range(repeats):
            for fraction in FRACTIONS["alone"][number > 0 :]:
                add(donor, library[rng.integers(len(library))], fraction, "alone", None)
            add(other, karyotype := library[rng.integers(len(library))], FIRST, "first", f"{donor} {number}")
            for fraction in FRACTIONS["after a first sample"]:
                add(donor, karyotype, fraction, "after a first sample", f"{donor} {number}")
    truth = pd.DataFrame(rows, columns=["sample", "patient", "kind", "fraction"])
    mixtures, options = (
        pd.concat([donors.iloc[:, :3], pd.DataFrame(columns)], axis=1),
        {"genome": "hg19", "specimen": "plasma"},
    )
    samples = cnseg.run(mixtures, normal=donors.drop(columns=tested), samples=truth.iloc[:, :2], **options).samples
    return truth.merge(samples.drop(columns="patient"), on="sample")


def detection(arguments: argparse.Namespace, _: Path) -> None:
    """Each third of the donors against the others. The first sample has 30% tumour."""
    donors = pd.read_csv(arguments.data / "fetched/plasma_donors/donors.tsv.gz", sep="\t", dtype={"chromosome": str})
    donors = donors[donors["chromosome"].str.isdecimal()].reset_index(drop=True)
    library, names = karyotypes(arguments.data, donors), list(donors.columns[3:])
    table = pd.concat(trial(donors, names[fold::FOLDS], library, arguments.repeats) for fold in range(FOLDS))
    table = table.assign(detected=table["tumour_detected"].fillna(False).astype(bool))
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    header("test", "tumour fraction", "samples", "detected", "upper bound holds", "median upper bound")
    for kind in FRACTIONS:
        groups = table[table["kind"] == kind].groupby("fraction")
        for fraction, own in groups:
            high = own["tumour_fraction_high"]
            row(kind, fraction, len(own), own["detected"].mean(), (high >= fraction).mean(), high.median())
        axes.plot(100 * groups["detected"].mean().rename(lambda fraction: 100 * fraction), marker="o", label=kind)
    axes.axhline(5, color="grey", linestyle=":", label="stated false-positive rate")
    axes.set_xscale("symlog", linthresh=0.25, linscale=0.3)
    ticks = sorted({100 * fraction for fractions in FRACTIONS.values() for fraction in fractions})
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set(xlabel="Tumour fraction, %", ylabel="Samples detected, %", xlim=(-0.02, 11), ylim=(0, 102))
    axes.legend(frameon=False)
    if arguments.plot:
        figure.savefig(arguments.plot, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="karyotypes for each donor and fraction")
    parser.add_argument("--plot", type=Path, help="a PNG of detection against fraction")
    run_parts(parser, (), (detection,))
