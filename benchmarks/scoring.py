"""Running segmenters on a wide table, and comparing what they find with a truth, probe by probe."""

from pathlib import Path

import numpy as np
import pandas as pd
from measuring import CNSEG, Cost, measure

from cnseg import read_calls, read_samples, read_segments
from cnseg.core.arrays import Floats, Ints
from cnseg.core.genome import chromosome_key

PEERS = Path(__file__).parent / "peers"
METHODS = {
    "MDL": (),
    "lasso": ("--method", "lasso"),
    "MDL, published": ("--model", "published"),
    "lasso, published": ("--method", "lasso", "--model", "published"),
}
_DIRECTIONS = {"deep_loss": -1, "loss": -1, "neutral": 0, "gain": 1, "amplification": 1}


class Run:
    """The results of `cnseg run`, in a folder that the next run may reuse."""

    def __init__(self, folder: Path, *arguments: object) -> None:
        self.out = folder / "results"
        self.cost = measure(*CNSEG, "run", *arguments, "--no-report", "--outdir", self.out)
        self.segments = read_segments([self.out / "segments.seg"])
        self.samples = read_samples([self.out / "samples.tsv"]).set_index("sample")
        calls = read_calls([self.out / "calls.bed"])
        self.calls = calls.assign(direction=calls["call"].astype("str").map(_DIRECTIONS))

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.out / name, sep="\t")


def saved(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, sep="\t", index=False)
    return path


def dnacopy(table: Path) -> tuple[pd.DataFrame, Cost]:
    """Segment a wide table with DNAcopy. The SEG file is left beside it."""
    cost = measure("Rscript", PEERS / "dnacopy.R", table, table.with_suffix(".seg"))
    return read_segments([table.with_suffix(".seg")]), cost


class Grid:
    """The probes of a table with `chromosome` and a 1-based `position`."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.position = table["position"].to_numpy()
        self.rows = table.groupby(table["chromosome"].astype("str").map(chromosome_key), sort=False).indices

    def values(self, segments: pd.DataFrame, sample: str, column: str) -> Floats:
        """Give each probe the value of the last segment that starts at or before it."""
        values, own = np.full(len(self.position), np.nan), segments[segments["sample"] == sample].sort_values("start")
        for key, part in own.groupby(own["chrom"].astype("str").map(chromosome_key)):
            rows = self.rows.get(key, [])
            values[rows] = part[column].to_numpy(float)[(part["start"].searchsorted(self.position[rows]) - 1).clip(0)]
        return values

    def matrix(self, segments: pd.DataFrame, samples: list[str], column: str) -> Floats:
        return np.array([self.values(segments, sample, column) for sample in samples])

    def cuts(self, segments: pd.DataFrame, sample: str) -> Ints:
        """Return the probes that start a segment inside a chromosome."""
        starts = 1 + np.flatnonzero(np.diff(self.values(segments, sample, "start")))
        return np.setdiff1d(starts, [rows[0] for rows in self.rows.values()])

    def tally(self, segments: pd.DataFrame, truth: pd.DataFrame, margin: int) -> tuple[int, int, int]:
        """Count the true breakpoints, those found within `margin` probes, and the false ones."""
        counts = np.zeros(3, np.int64)
        for sample in truth["sample"].unique():
            found, true = self.cuts(segments, sample), self.cuts(truth, sample)
            hits = len(paired(found, true, margin))
            counts += len(true), hits, len(found) - hits
        return tuple(counts.tolist())


def paired(found: Ints, true: Ints, margin: int) -> dict[int, int]:
    """Pair found with true breakpoints one to one, the nearest first."""
    distance, pairs = np.abs(found[:, None] - true), {}
    for i, j in sorted(np.argwhere(distance <= margin).tolist(), key=lambda pair: distance[tuple(pair)]):
        if found[i] not in pairs and true[j] not in pairs.values():
            pairs[found[i]] = true[j]
    return pairs
