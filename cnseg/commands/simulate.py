"""cnseg simulate."""

from cnseg.io.writing import write_table
from cnseg.simulation.profiles import simulate
from cnseg.specs.simulate import SimulateFiles, SimulateOptions


def main(files: SimulateFiles, options: SimulateOptions) -> None:
    simulation = simulate(options)
    write_table(simulation.table, files.output)
    if files.truth:
        write_table(simulation.truth, files.truth)
