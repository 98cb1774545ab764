"""A saved panel of normals: a table of bins under one line that gives the format."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from cnseg.core.genome import Genome
from cnseg.core.grid import Grid
from cnseg.coverage.bins import TRAITS
from cnseg.coverage.panel import Panel
from cnseg.errors import InputError
from cnseg.io.table import Column, Kind, Table
from cnseg.io.writing import TableWriter

FORMAT_VERSION = 1
_TITLE = "#cnseg panel of normals; format"
_COLUMNS: dict[str, Kind] = {"chrom": "name", "start": "position", "end": "position", "class": "name"}
_COLUMNS |= dict.fromkeys(("log2", "spread", "reads", *TRAITS), "number")


def write_panel(panel: Panel, path: Path) -> None:
    """Write a panel so that it reads back the same."""
    kind = "coverage" if panel.is_coverage else "ratios"
    title = f"{_TITLE} {FORMAT_VERSION}; {kind}; {panel.size} normals; {len(panel.grid)} bins"
    columns = panel.grid.table() | {"class": np.where(panel.off, "off", "on")}
    columns |= {"log2": panel.log2, "spread": panel.spread, "reads": panel.reads}
    with TableWriter(path, list(_COLUMNS), [title]) as writer:
        writer.write(pd.DataFrame(columns | dict.fromkeys(TRAITS, np.nan) | panel.traits))


def read_panel(path: Path, genome: Genome) -> Panel:
    """Read a saved panel."""
    table = Table(path, {name: [name] for name in _COLUMNS})
    preamble = "\n".join(table.preamble)
    if (version := re.search(rf"{_TITLE} (\d+)", preamble)) and int(version[1]) > FORMAT_VERSION:
        cause = f"this panel has format {version[1]}, and this cnseg reads format {FORMAT_VERSION}. Upgrade cnseg."
        raise InputError(cause, path, 1)
    title = re.search(rf"{_TITLE} \d+; (coverage|ratios); (\d+) normals; (\d+) bins", preamble)
    columns = {name: Column(at, kind) for name, kind in _COLUMNS.items() if (at := table.find(name)) is not None}
    if not title or len(columns) < len(_COLUMNS):
        raise InputError("this is not a panel that --save-panel wrote. Give a normal's own file with --normal.", path)
    frame = table.read(columns)
    if len(frame) != int(title[3]):
        raise InputError(f"the panel is cut off or edited: it has {len(frame):,} bins, not {title[3]}.", path)
    grid, order = Grid.sort(frame, genome)
    values = {name: frame[name].to_numpy(np.float64)[order] for name, kind in _COLUMNS.items() if kind == "number"}
    traits = {name: values[name] for name in TRAITS if not np.isnan(values[name]).all()}
    off, is_coverage = (frame["class"] == "off").to_numpy()[order], title[1] == "coverage"
    return Panel(grid, values["log2"], values["spread"], values["reads"], off, traits, is_coverage, int(title[2]))
