"""cnseg segment-lasso."""

from cnseg.io.seg import write_segments
from cnseg.segment.segment_lasso import segment_lasso
from cnseg.specs.segment import LassoOptions, SegmentFiles


def main(files: SegmentFiles, options: LassoOptions) -> None:
    segments = segment_lasso(files.inputs, options, files.samples, files.alleles, files.normal_alleles)
    write_segments(segments, files.output)
