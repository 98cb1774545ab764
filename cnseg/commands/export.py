"""cnseg export."""

import logging

from cnseg.errors import UsageError
from cnseg.export.build import FORMATS, build_export
from cnseg.specs.export import ExportFiles, ExportOptions


def main(files: ExportFiles, options: ExportOptions) -> None:
    paths = {name: files.output if name == "vcf" else getattr(files, name) for name in FORMATS}
    wanted = [(name, path) for name, path in paths.items() if path]
    if not wanted and not files.outdir:
        raise UsageError("nothing to write. Give --output for a VCF, --outdir for every format, or see --help.")
    tables = {
        name: getattr(files, name) for name in ("breakpoints", "sample_table", "gene_matrix", "regions", "scores")
    }
    exports = build_export(files.inputs, options, **tables)
    if files.outdir:
        wanted += [(name, files.outdir / FORMATS[name].file) for name in exports.useful()]
        if needs := dict.fromkeys(filter(None, map(exports.lacks, FORMATS))):
            logging.getLogger("cnseg").info("more files could be written with %s", "; ".join(needs))
    for lines, path in [(exports.lines(name), path) for name, path in wanted]:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines)
