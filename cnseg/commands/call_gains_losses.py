"""cnseg call-gains-losses."""

from cnseg.copynumber.call_gains_losses import call_samples, gather, judge
from cnseg.errors import QcError
from cnseg.io.probes import read_probes
from cnseg.io.results import read_samples, write_calls
from cnseg.io.seg import read_segments
from cnseg.io.sheet import read_sheet
from cnseg.io.writing import write_table
from cnseg.specs.call import CallFiles, CallOptions


def main(files: CallFiles, options: CallOptions) -> QcError | None:
    """Call the segments, and write whichever tables were asked for."""
    segments = read_segments(files.inputs, options)
    probes = read_probes(files.probes) if files.probes else None
    fit = read_samples(files.fit) if files.fit else None
    sheet = read_sheet(files.samples) if files.samples else None
    results = gather(call_samples(segments, probes, fit, sheet, options))
    failure = judge(results.samples, options)
    write_calls(results.calls, files.output)
    tables = ((results.samples, files.sample_table), (results.landscape, files.landscape), (results.arms, files.arms))
    for table, path in tables:
        if path:
            write_table(table, path)
    return failure
