"""cnseg segment-mdl."""

from cnseg.core.schemas.calls import CALLS, SAMPLES
from cnseg.io.seg import write_segments
from cnseg.io.tables import write_table
from cnseg.segment.segment_mdl import segment_mdl
from cnseg.specs.segment import MdlFiles, MdlOptions


def main(files: MdlFiles, options: MdlOptions) -> None:
    fit = segment_mdl(files.inputs, options, files.samples, files.alleles, files.normal_alleles)
    write_segments(fit.segments, files.output)
    write_table(fit.samples, files.sample_table, SAMPLES)
    write_table(fit.copy_numbers, files.copy_numbers, CALLS)
