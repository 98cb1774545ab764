"""Segments, calls and purity on simulated profiles: the defaults, the published models and DNAcopy."""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from measuring import CNSEG, header, measure, row, run_parts
from scoring import METHODS, Grid, Run, dnacopy, paired, saved

from cnseg import BootstrapOptions, SimulateOptions, bootstrap_fdr, normalize, read_samples, simulate

PURITIES, NOISES = (0.33, 0.45, 0.56, 0.67, 0.78, 0.9), (0.1, 0.125, 0.15, 0.175, 0.2)
#: The lasso paper's three models give a probe the same SD.
LASSO_MODELS, LASSO_NOISE = ("white", "ar1", "ar2"), 0.154
RATES, MARGIN = (0.01, 0.05, 0.1, 0.2), 20


def _paper_cases(scenario: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Three samples of each of 6 purities by 5 noise levels."""
    tables, truths = [], []
    for case, (purity, noise) in enumerate(product(PURITIES, NOISES)):
        shape = {"scenario": scenario, "count": 3, "chromosomes": 20, "probes": 150, "noise_model": "white"}
        made = simulate(SimulateOptions(**shape, purity=purity, noise=noise, seed=100 * seed + case))
        tables.append(made.table.set_index(["chromosome", "position"]).add_prefix(f"C{case}"))
        truths.append(made.truth.assign(sample=f"C{case}" + made.truth["sample"]))
    return pd.concat(tables, axis=1).reset_index(), pd.concat(truths)


def mdl_paper(arguments: argparse.Namespace, folder: Path) -> None:
    """The MDL paper's 30 cases. DNAcopy is given the best threshold for each, as in the paper."""
    header(
        "events", "method", "misclassified, %", "over DNAcopy's", "altered probes with the right copies", "purity error"
    )
    for scenario, label in (("diploid", "mixed lengths"), ("focal", "three probes")):
        table, truth = _paper_cases(scenario, arguments.seed)
        path, grid, samples = saved(table, folder / "in.tsv"), Grid(table), list(table.columns[2:])
        copies, purity = grid.matrix(truth, samples, "copies"), truth.groupby("sample")["purity"].first()
        means, signs = grid.matrix(dnacopy(path)[0], samples, "log2"), np.sign(copies - 2)
        errors = [
            (np.sign(means) * (abs(means) > cut) != signs).reshape(30, -1).mean(1) for cut in np.arange(0, 2, 0.01)
        ]
        row(label, "DNAcopy", 100 * (theirs := np.min(errors, axis=0).mean()), 1, "", "")
        for name, options in METHODS.items():
            run = Run(folder, path, *options)
            wrong = (grid.matrix(run.calls, samples, "direction") != signs).mean()
            right = (grid.matrix(run.calls, samples, "copy_number") == copies)[copies != 2].mean()
            error = (run.samples["purity"] - purity).abs()
            row(label, name, 100 * wrong, wrong / theirs, right, f"{error.mean():.3f} in {error.count()} of 90")
        fit = folder / "fit.tsv"
        stage = ("segment-mdl", run.out / "probes.tsv", "--output", folder / "seg", "--sample-table", fit)
        measure(*CNSEG, *stage, "--model", "published")
        error = (read_samples([fit]).set_index("sample")["purity"] - purity).abs()
        row(label, "the paper's own purity", "", "", "", f"{error.mean():.3f} in {error.count()} of 90")


def _by_method(table: pd.DataFrame, folder: Path) -> dict[str, pd.DataFrame]:
    path = saved(table, folder / "in.tsv")
    return {name: Run(folder, path, *options).segments for name, options in METHODS.items()} | {
        "DNAcopy": dnacopy(path)[0]
    }


def lasso_paper(arguments: argparse.Namespace, folder: Path) -> None:
    """The lasso paper's 1,000 markers, 60 times: of 6 breakpoints, those found within 2 markers / the false ones."""
    header("noise", *METHODS, "DNAcopy")
    for model in LASSO_MODELS:
        shape = {"scenario": "three-regions", "count": 60, "chromosomes": 1, "purity": 1.0}
        made = simulate(SimulateOptions(**shape, noise=LASSO_NOISE, noise_model=model, seed=arguments.seed))
        tallies = (Grid(made.table).tally(found, made.truth, 2) for found in _by_method(made.table, folder).values())
        row(model, *(f"{hits / 60:.2f} / {false / 60:.2f}" for _, hits, false in tallies))


def normals(arguments: argparse.Namespace, folder: Path) -> None:
    """Breakpoints a sample in noise alone: 50 samples of 5,000 probes."""
    header("noise", *METHODS, "DNAcopy")
    for model in (*LASSO_MODELS, "rough"):
        shape = {"scenario": "normal", "count": 50, "chromosomes": 20, "probes": 250}
        made = simulate(SimulateOptions(**shape, noise_model=model, seed=arguments.seed))
        row(model, *(len(found) / 50 - 20 for found in _by_method(made.table, folder).values()))


def _covered(run: Run, grid: Grid, truth: pd.DataFrame) -> float:
    """Return the share of the true breakpoints found that lie in their 95% interval."""
    inside = []
    for sample, own in run.table("breakpoints.tsv").query("kept").groupby("sample"):
        found = grid.cuts(run.segments, sample)
        for cut, true in paired(found, grid.cuts(truth, sample), MARGIN).items():
            interval = own.iloc[np.searchsorted(found, cut)]
            inside.append(interval["low"] <= grid.position[true] <= interval["high"])
    return float(np.mean(inside))


def tumours(arguments: argparse.Namespace, folder: Path) -> None:
    """45 aneuploid, subclonal tumours of 22,000 probes with waves and outliers. A hit is within 20 probes."""
    made = simulate(SimulateOptions(count=45, seed=arguments.seed))
    path, grid = saved(made.table, folder / "in.tsv"), Grid(made.table)
    purity = made.truth.groupby("sample")["purity"].first()
    header("method", "found", "false", "in their interval", "purity within 0.05", "`estimated`", "yet off by 0.1")
    for name, options in METHODS.items():
        run = Run(folder, path, *options)
        true, hits, false = grid.tally(run.segments, made.truth, MARGIN)
        error, sure = (run.samples["purity"] - purity).abs(), run.samples["purity_status"] == "estimated"
        shares = ((error <= 0.05).mean(), sure.mean(), (sure & (error > 0.1)).mean())
        row(name, hits / true, false / (hits + false), _covered(run, grid, made.truth), *shares)


def calibration(arguments: argparse.Namespace, folder: Path) -> None:
    """The share of false breakpoints that bootstrap-fdr leaves at each --max-fdr, in the same tumours."""
    made = simulate(SimulateOptions(count=45, seed=arguments.seed))
    path, grid, probes = saved(made.table, folder / "in.tsv"), Grid(made.table), normalize(made.table)
    theirs, ours = dnacopy(path)[0], Run(folder, path, "--max-fdr", 1).segments
    axes = Figure((5, 4), layout="constrained").add_subplot(xlabel="Nominal FDR", ylabel="Share that is false")
    axes.axline((0, 0), slope=1, color="grey", linestyle=":", label="exact")
    header("candidates", "before", *RATES)
    for name, candidates, marker in (("DNAcopy's", theirs, "o"), ("MDL's", ours, "s")):
        options = (BootstrapOptions(max_fdr=rate) for rate in RATES)
        left = [candidates, *(bootstrap_fdr(probes, candidates, each).segments for each in options)]
        shares = [false / (hits + false) for _, hits, false in (grid.tally(s, made.truth, MARGIN) for s in left)]
        row(name, *shares)
        axes.plot(RATES, shares[1:], marker=marker, label=name)
    axes.legend(title="Candidates", frameon=False)
    axes.figure.savefig(arguments.figures / "calibration.png", dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--figures", type=Path, default=Path("docs/figures"), help="where the plot goes")
    run_parts(parser, (mdl_paper, lasso_paper, normals, tumours, calibration))
