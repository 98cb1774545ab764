#!/usr/bin/env python3
"""Write test-data/plasma: one patient's plasma over time, another's single sample, and eight healthy donors."""

from pathlib import Path

import numpy as np
import pandas as pd

from cnseg import write_table
from cnseg.core.genome import Genome

FOLDER = Path(__file__).parent.parent / "test-data/plasma"
BIN, NOISE = 2_500_000, 0.03
TUMOUR = dict.fromkeys(["1q", "3q", "5p", "7p", "7q", "12q", "20q"], 3) | {"8q": 4}
TUMOUR |= dict.fromkeys(["1p", "3p", "4q", "6q", "8p", "9p", "13q", "17p", "18q", "22q"], 1)
#: Each sample's patient, tumour fraction, and copies by arm.
SAMPLES = {
    "baseline": ("P1", 0.3, TUMOUR),
    "week6": ("P1", 0.008, TUMOUR),
    "week12": ("P1", 0, TUMOUR),
    "relapse": ("P1", 0.2, TUMOUR | {"12p": 4}),
    "screen": (
        "P2",
        0.03,
        dict.fromkeys(["1q", "2p", "6p", "8q", "17q"], 4) | dict.fromkeys(["4p", "4q", "11q", "16q"], 1),
    ),
}


def main() -> None:
    arms = Genome.of("hg19").arms.query("chrom.str.isdecimal() and not acrocentric")
    rows = [
        (arm.chrom, at, at + BIN, arm.arm) for arm in arms.itertuples() for at in range(arm.start, arm.end - BIN, BIN)
    ]
    bins, rng = pd.DataFrame(rows, columns=["chromosome", "start", "end", "arm"]), np.random.default_rng(4)
    arm, bias = bins.pop("arm"), rng.normal(0, NOISE, len(bins))

    def profile(fraction: float, tumour: dict[str, int]) -> np.ndarray:
        copies = arm.map(tumour).fillna(2).to_numpy()
        return (np.log2(1 + fraction * (copies / copies.mean() - 1)) + rng.normal(bias, NOISE)).round(3) + 0.0

    FOLDER.mkdir(exist_ok=True)
    write_table(bins.assign(**{name: profile(*made) for name, (_, *made) in SAMPLES.items()}), FOLDER / "samples.tsv")
    write_table(bins.assign(**{f"donor{n}": profile(0, {}) for n in range(1, 9)}), FOLDER / "donors.tsv")
    lines = ["sample,patient", *(f"{name},{made[0]}" for name, made in SAMPLES.items()), ""]
    (FOLDER / "sheet.csv").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
