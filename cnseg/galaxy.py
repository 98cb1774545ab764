"""Messages as Galaxy's users need them. They see a form and datasets, and only the first lines of a job's output."""

import logging
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile

from cnseg.errors import InputError
from cnseg.specs import COMMANDS
from cnseg.specs.base import Stage, params

#: The flags that the wrappers fill in, and what a user can change in their place.
_SUPPLIED = {
    "--sample": "the dataset's name",
    "--rename": '"Name samples as the collection does"',
    "--threads": "cores",
    "--provenance": '"Further outputs"',
}


class FormHandler(logging.Handler):
    """Names fields and datasets in place of flags and paths, and holds notes back so that an error comes first.

    Nobody reads the output of a green job, so a warning that is marked `ignored` ends the job instead.
    """

    def __init__(self, stage: Stage, values: Iterable[object]) -> None:
        super().__init__()
        declared = [param for each in (*COMMANDS, stage) for param in (*params(each.files), *params(each.options))]
        given = [item for value in values for item in (value if isinstance(value, list) else [value])]
        self._words = {param.flag: f'"{param.about.label}"' for param in declared} | _SUPPLIED
        self._words |= {
            str(path): f'dataset "{path.name}"' for path in given if isinstance(path, Path) and path.is_file()
        }
        self._notes = TemporaryFile("ab+", buffering=0)  # noqa: SIM115 (forked workers write to it too)

    def _reworded(self, text: str) -> str:
        known = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        text = re.sub(rf"(?<![\w-])(?:{known})(?![\w-])", lambda match: self._words[match[0]], text)
        return text.removeprefix("error: ") + "\n"

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "ignored", False):
            raise InputError(record.getMessage())
        if record.levelno >= logging.ERROR:
            sys.stderr.write(self._reworded(record.getMessage()))
        else:
            self._notes.write(self._reworded(record.getMessage()).encode(errors="backslashreplace"))

    def close(self) -> None:
        if not self._notes.closed:
            with self._notes as notes:
                notes.seek(0)
                sys.stderr.writelines(dict.fromkeys(notes.read().decode().splitlines(keepends=True)))
        super().close()
