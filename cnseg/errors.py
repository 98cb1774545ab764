"""Failures that a user can mend. The command line prints each as one line and exits with its code."""

from os import PathLike

#: How a message names a DataFrame.
IN_MEMORY = "the table"


class CnsegError(Exception):
    """Base of the expected failures; any other exception is a bug and keeps its traceback."""

    exit_code = 1


class InputError(CnsegError):
    """Bad data. Say what was found and what to try; `source` and `line` (from 1) say where."""

    def __init__(self, cause: str, source: str | PathLike[str] | None = None, line: int | None = None) -> None:
        self.cause, self.source, self.line = cause, source, line
        unit = "row" if str(source) == IN_MEMORY else "line"
        place = ", ".join([*([str(source)] if source else []), *([f"{unit} {line}"] if line else [])])
        super().__init__(f"{place}: {cause}" if place else cause)


class UsageError(CnsegError):
    """An option is out of range, missing, or at odds with another."""

    exit_code = 2


class QcError(CnsegError):
    """A sample failed QC under `--fail-on-qc`. The results are complete."""

    exit_code = 3
