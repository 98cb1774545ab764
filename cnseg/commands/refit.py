"""cnseg refit."""

from cnseg.commands import run
from cnseg.errors import QcError
from cnseg.pipeline.refit import refitted
from cnseg.specs.refit import RefitFiles, RefitOptions


def main(files: RefitFiles, options: RefitOptions) -> QcError | None:
    with refitted(files.folder, options) as arguments:
        return run.main(*arguments)
