"""cnseg export."""

import logging

from cnseg.errors import UsageError
from cnseg.export.build import FORMATS, build_export
from cnseg.io.gene_matrix import read_gene_matrix
from cnseg.io.results import read_breakpoints, read_calls, read_regions, read_samples, read_scores
from cnseg.specs.export import ExportFiles, ExportOptions


def main(files: ExportFiles, options: ExportOptions) -> None:
    paths = {name: files.output if name == "vcf" else getattr(files, name) for name in FORMATS}
    wanted = [(name, path) for name, path in paths.items() if path]
    if not wanted and not files.outdir:
        raise UsageError("nothing to write. Give --output for a VCF, --outdir for every format, or see --help.")
    exports = build_export(
        read_calls(files.inputs),
        options,
        breakpoints=read_breakpoints(files.breakpoints) if files.breakpoints else None,
        sample_table=read_samples(files.sample_table) if files.sample_table else None,
        gene_matrix=read_gene_matrix(files.gene_matrix) if files.gene_matrix else None,
        regions=read_regions([files.regions]) if files.regions else None,
        scores=read_scores([files.scores]) if files.scores else None,
    )
    if files.outdir:
        wanted += [(name, files.outdir / FORMATS[name].file) for name in exports.useful()]
        if needs := dict.fromkeys(filter(None, map(exports.lacks, FORMATS))):
            logging.getLogger("cnseg").info("more files could be written with %s", "; ".join(needs))
    for lines, path in [(exports.lines(name), path) for name, path in wanted]:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines)
