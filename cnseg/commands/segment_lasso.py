"""cnseg segment-lasso."""

from functools import partial

from cnseg.io.probes import read_probes
from cnseg.io.seg import write_segments
from cnseg.segment.profiles import joined, map_profiles
from cnseg.segment.segment_lasso import lasso_sample
from cnseg.specs.segment import LassoOptions, SegmentFiles


def main(files: SegmentFiles, options: LassoOptions) -> None:
    tables = map_profiles(partial(lasso_sample, options=options), read_probes(files.inputs), options.threads)
    write_segments(joined(tables), files.output)
