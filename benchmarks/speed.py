"""Time and memory of cnseg alone: sizes, cohorts, the published bootstrap and the first run."""

import argparse
import os
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

from measuring import CNSEG, Cost, header, measure, row, run_parts

import cnseg

DENSE = ("--scenario", "diploid", "--chromosomes", 20, "--purity", 0.6, "--noise", 0.2, "--noise-model", "white")


def simulated(path: Path, *options: object) -> Path:
    measure(*CNSEG, "simulate", *options, "--output", path)
    return path


def best(arguments: argparse.Namespace, *command: object) -> Cost:
    return min((measure(*CNSEG, *command) for _ in range(arguments.repeats)), key=lambda cost: cost.wall)


def sizes(arguments: argparse.Namespace, folder: Path) -> None:
    """Whole processes on one thread, without the report."""
    run, probes = ("--no-report", "--outdir", folder / "out"), folder / "out/probes.tsv"
    dense = simulated(folder / "dense", *DENSE, "--probes", 50_000)
    commands = {
        "`--help`": ("--help",),
        "`run`, 1M probes": ("run", dense, *run),
        "`segment-mdl`, 1M probes": ("segment-mdl", probes, "--output", folder / "seg"),
        "`segment-lasso`, 1M probes": ("segment-lasso", probes, "--output", folder / "seg"),
        "`run`, 10M probes": ("run", simulated(folder / "large", *DENSE, "--probes", 500_000), *run),
        "`run`, 50 tumours of 22,000 probes": ("run", simulated(folder / "cohort", "--count", 50), *run),
    }
    header("command", "CPU s", "peak MB")
    for label, command in commands.items():
        cost = best(arguments, *command)
        row(label, cost.cpu, round(cost.memory))


def cohorts(_: argparse.Namespace, folder: Path) -> None:
    """`run` with genes, for tumours of 22,000 probes, on one thread and on two."""
    paths = [folder / f"T{number}.tsv" for number in range(1000)]
    for seed, path in enumerate(paths):
        table = cnseg.simulate(cnseg.SimulateOptions(seed=seed, genome="hg19")).table
        cnseg.write_table(table.rename(columns={"S1": path.stem}), path)
    inputs = {f"{count:,} files, no report": [*paths[:count], "--no-report"] for count in (100, 1000)}
    inputs["one table of 50"] = [simulated(folder / "50.tsv", "--count", 50, "--genome", "hg19")]
    header("tumours", "wall s, one thread", "two", "times faster", "peak MB, one thread")
    for label, given in inputs.items():
        command = (*CNSEG, "run", *given, "--genome", "hg19", "--threads")
        one, two = (measure(*command, number, "--outdir", folder / f"{label}, {number}") for number in (1, 2))
        row(label, one.wall, two.wall, one.wall / two.wall, round(one.memory))


def everyday(arguments: argparse.Namespace, folder: Path) -> None:
    """Default commands on real inputs, and the same through `cnseg.run` in a process that has run it before."""
    imports = min(measure(sys.executable, "-c", "import numba, pandas").cpu for _ in range(arguments.repeats))
    print(f"Importing numba and pandas takes {imports:.2f} CPU s.\n")
    header("input", "CPU s", "without the report", "in Python")
    for name in ("packaged/cnvkit/p2-20_1.cnr", "fetched/cohort_fgfr1/hnsc_tcga_hg19.seg.gz"):
        run = ("run", arguments.data / name, "--genome", "hg19", "--outdir")
        costs = [
            min(measure(*CNSEG, *run, tempfile.mkdtemp(dir=folder), *more).cpu for _ in range(arguments.repeats))
            for more in ((), ("--no-report",))
        ]
        again = timeit.repeat(partial(cnseg.run, run[1], genome="hg19"), timer=time.process_time, number=1, repeat=2)
        row(name, *costs, min(again))


def published_bootstrap(arguments: argparse.Namespace, _: Path) -> None:
    """The lasso paper's fit and bootstrap, on 1,000 markers with 1,000 replicates, in process."""
    shape = cnseg.SimulateOptions(scenario="three-regions", chromosomes=1, purity=1, noise_model="ar1")
    probes, times = cnseg.normalize(cnseg.simulate(shape).table), []
    for _ in range(1 + arguments.repeats):  # the first loads the kernels
        began = time.process_time()
        segments = cnseg.segment_lasso(probes, cnseg.LassoOptions(model="published"))
        cnseg.bootstrap_fdr(probes, segments, cnseg.BootstrapOptions(model="published", resamples=1000))
        times.append(time.process_time() - began)
    print(f"{min(times):.2f} CPU s")


def first_run(_: argparse.Namespace, folder: Path) -> None:
    """`run` with no compiled kernel, and again."""
    command = ("run", simulated(folder / "in"), "--no-report", "--outdir", folder / "out")
    header("run", "wall s", "says that it compiles")
    for label in ("first", "second"):
        cost = measure("env", f"NUMBA_CACHE_DIR={folder / 'cache'}", *CNSEG, *command)
        row(label, cost.wall, "yes" if "compiling" in cost.said else "no")


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run is reported, except of cohorts")
    run_parts(parser, (sizes, cohorts, published_bootstrap, first_run), (everyday,))
