"""cnseg bootstrap-fdr."""

from cnseg.io.probes import read_probes
from cnseg.io.results import write_breakpoints
from cnseg.io.seg import read_segments, write_segments
from cnseg.segment.bootstrap_fdr import bootstrap_samples
from cnseg.specs.segment import BootstrapFiles, BootstrapOptions


def main(files: BootstrapFiles, options: BootstrapOptions) -> None:
    supported = bootstrap_samples(read_probes(files.inputs), read_segments(files.segments), options)
    write_segments(supported.segments, files.output)
    if files.breakpoints:
        write_breakpoints(supported.breakpoints, files.breakpoints)
