"""cnseg segment-mdl."""

from functools import partial

from cnseg.core.sample import Sheet
from cnseg.io.probes import read_probes
from cnseg.io.results import write_calls
from cnseg.io.seg import write_segments
from cnseg.io.sheet import read_sheet
from cnseg.io.writing import write_table
from cnseg.segment.profiles import map_profiles
from cnseg.segment.segment_mdl import MdlFit, mdl_sample
from cnseg.specs.segment import MdlFiles, MdlOptions


def main(files: MdlFiles, options: MdlOptions) -> None:
    work = partial(mdl_sample, options=options, sheet=Sheet(read_sheet(files.samples) if files.samples else None))
    fit = MdlFit.of(map_profiles(work, read_probes(files.inputs), options.threads))
    write_segments(fit.segments, files.output)
    if files.sample_table:
        write_table(fit.samples, files.sample_table)
    if files.copy_numbers:
        write_calls(fit.copy_numbers, files.copy_numbers)
