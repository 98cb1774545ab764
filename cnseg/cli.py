"""The command line: argparse from the specs, and the one place that reports errors."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from cnseg import __version__
from cnseg.errors import CnsegError
from cnseg.specs import COMMANDS
from cnseg.specs.base import Param, Stage, params

INTERRUPTED = 130


def _add(group: argparse._ArgumentGroup, param: Param) -> None:
    about = param.about
    text = f"{about.label}. {about.help}".strip().replace("%", "%%")
    if about.positional:
        count = "+" if param.required else "*"
        group.add_argument(param.name, type=Path, nargs=count if param.many else None, metavar="FILE", help=text)
    elif param.kind is bool:
        group.add_argument(param.flag, action="store_true", help=text)
    else:
        shown = not param.required and param.default not in (None, ())
        names = {Path: "DIR" if param.name.endswith("dir") else "FILE", int: "N", float: "X"}
        group.add_argument(
            param.flag,
            type=about.choice if about.choices else param.kind,
            action="append" if param.many else "store",
            required=param.required,
            choices=about.choices or None,
            metavar=None if about.choices else names.get(param.kind, "TEXT"),
            help=text + " May be repeated." * param.many + f" Default: {param.default}." * shown,
        )


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of every subcommand."""
    parser = argparse.ArgumentParser(prog="cnseg", description="DNA copy-number analysis. Start with `cnseg run`.")
    parser.add_argument("--version", action="version", version=f"cnseg {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for stage in COMMANDS:
        description = f"{stage.summary[0].upper()}{stage.summary[1:]}."
        command = commands.add_parser(stage.name, help=stage.summary, description=description, allow_abbrev=False)
        command.set_defaults(stage=stage)
        command.add_argument("--version", action="version", version=f"cnseg {__version__}")
        titles = {"input": "inputs", "output": "outputs", "option": "settings", "advanced": "rarely needed"}
        groups = {key: command.add_argument_group(title) for key, title in titles.items()}
        for param in (*params(stage.files), *params(stage.options)):
            _add(groups["advanced" if param.about.advanced else param.about.role], param)
        if stage.name != "run":
            text = "A JSON record of the version, options and input checksums."
            groups["output"].add_argument("--provenance", type=Path, metavar="FILE", help=text)
    return parser


def _filled(declaration: type, arguments: argparse.Namespace) -> Any:
    given = {param: getattr(arguments, param.name) for param in params(declaration)}
    return declaration(**{p.name: tuple(value) if p.many else value for p, value in given.items() if value is not None})


def _carry_out(stage: Stage, arguments: argparse.Namespace) -> None:
    from cnseg.io.provenance import write_provenance
    from cnseg.io.staging import input_paths, staged_outputs

    files, options = _filled(stage.files, arguments), _filled(stage.options, arguments)
    with staged_outputs(files, getattr(arguments, "provenance", None)) as (temporary, provenance):
        failure = import_module(f"cnseg.commands.{stage.module}").main(temporary, options)
        if provenance:
            write_provenance(provenance, stage.name, options, input_paths(files))
    if stage.name == "run":
        print(f"The results are in {files.outdir}" + ("." if options.no_report else "; open report.html there."))
    if failure:  # such as failed QC: returned rather than raised, so that the complete results are kept
        raise failure


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit code: 1 for bad data, 2 for bad usage, 3 for failed QC."""
    arguments = build_parser().parse_args(argv)
    # Idle BLAS threads cost CPU time, and their number must not change a sum's order.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # the last collection would walk all of numba's objects, for a fifth of a short job
    if isinstance(sys.stdout, io.TextIOWrapper):  # a sample's name must not fail a run on an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    name = f"cnseg {arguments.stage.name}"
    log, handler = logging.getLogger("cnseg"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{name}: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        _carry_out(arguments.stage, arguments)
    except CnsegError as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else error
        print(f"{name}: error: {cause}", file=sys.stderr)
        return CnsegError.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        log.removeHandler(handler)
    return 0
