"""The report's cost for one dense sample and for a large cohort, and the browser's work to show each.

The browser's figures need `chromium` on the path, and the `test` extra.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from measuring import CNSEG, header, measure, row
from playwright.sync_api import sync_playwright

#: Samples, and probes on each of 22 chromosomes.
CASES = {"dense": (1, 45_455), "cohort": (500, 1000)}
INPUTS = {
    "probes": "probes.tsv",
    "sample-table": "samples.tsv",
    "breakpoints": "breakpoints.tsv",
    "landscape": "landscape.tsv",
    "arms": "arms.tsv",
    "regions": "regions.bed",
}


def browser_seconds(page_file: Path, sample: str) -> list[float]:
    """Return the CPU seconds of the page's thread to open it, to open a sample, and to find a gene."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        session, totals = page.context.new_cdp_session(page), [0.0]
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        for place in ("", f"#sample={sample}", f"#sample={sample}&at=EGFR"):
            page.goto(page_file.as_uri() + place)
            page.wait_for_function("() => document.body.dataset.shown === location.hash")
            metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
            totals.append(metrics["TaskDuration"])
    return [totals[step + 1] - totals[step] for step in range(3)]


def measured(case: str, folder: Path) -> list[float]:
    (samples, probes), build = CASES[case], ("--genome", "hg19")
    if not (folder / "calls.bed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        measure(*CNSEG, "simulate", *build, f"--count={samples}", f"--probes={probes}", "--output", folder / "ratios")
        measure(*CNSEG, "run", folder / "ratios", *build, "--no-report", "--outdir", folder)
    inputs = [f"--{flag}={folder / name}" for flag, name in INPUTS.items() if (folder / name).exists()]
    outputs = [f"--{flag}={folder / flag}" for flag in ("pdf", "figure-dir", "multiqc")]
    page = folder / "report.html"
    cost = measure(*CNSEG, "report", folder / "calls.bed", *build, *inputs, *outputs, "--output", page)
    figures = sum(path.stat().st_size for path in (folder / "pdf", *(folder / "figure-dir").glob("*.png")))
    first = (folder / "samples.tsv").read_text().splitlines()[1].split("\t")[0]
    return [cost.cpu, cost.memory, page.stat().st_size / 1e6, figures / 1e6, *browser_seconds(page, first)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--keep", type=Path, help="A folder in which to keep and reuse the simulated results.")
    arguments = parser.parse_args()
    header("case", "CPU s", "peak MB", "page MB", "figures MB", "browser CPU s: open", "a sample", "a gene")
    with tempfile.TemporaryDirectory() as scratch:
        for case in arguments.cases:
            folder = (arguments.keep or Path(scratch)).absolute() / case
            row(case, *measured(case, folder))


if __name__ == "__main__":
    main()
