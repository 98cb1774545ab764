"""All or nothing: outputs are written under temporary names, and moved into place only when a command succeeds."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cnseg.errors import InputError, UsageError
from cnseg.io.provenance import RECORD, earlier_results
from cnseg.io.text import compress
from cnseg.specs.base import params


def input_paths(files: Any) -> list[Path]:
    """Return every input of a stage's dataclass of files."""
    values = [(getattr(files, param.name), param.many) for param in params(files) if param.about.role == "input"]
    return [path for value, many in values for path in (value if many else [value]) if path]


def _publish(temporary: Path, target: Path) -> None:
    if temporary.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for child in temporary.iterdir():
            _publish(child, target / child.name)
    elif target.exists() and not target.is_file():  # a pipe or /dev/stdout
        with temporary.open("rb") as source, target.open("wb") as sink:
            shutil.copyfileobj(source, sink)
    else:
        shutil.move(temporary, target.resolve(), copy_function=shutil.copyfile)


@contextmanager
def _staged(target: Path, is_folder: bool, inputs: set[Path]) -> Iterator[Path]:
    if target.exists() and target.is_dir() != is_folder:
        raise UsageError(f"{target} is {'a file, not a folder' if is_folder else 'a folder, not a file'}.")
    if not is_folder and not target.parent.is_dir():
        raise UsageError(f"cannot write {target}: the folder {target.parent} does not exist.")
    home = next(path for path in (target, *target.absolute().parents) if path.is_dir())
    if not os.access(target if target.exists() else home, os.W_OK):
        raise UsageError(f"cannot write {target}: permission denied.")
    # Beside the target the final move is atomic. A container may be given the file alone, without its folder.
    with tempfile.TemporaryDirectory(prefix=".cnseg-", dir=home if os.access(home, os.W_OK) else None) as folder:
        temporary = Path(folder) / "output"
        if is_folder:
            temporary.mkdir()
        yield temporary
        for child in temporary.rglob("*") if is_folder else ():
            if (replaced := (target / child.relative_to(temporary)).resolve()) in inputs:
                raise UsageError(f"{replaced} is an input and would be overwritten. Choose another folder.")
        if (temporary / RECORD).exists():  # a stale result among fresh ones would be taken for one of them
            for stale in earlier_results(target):
                if stale.resolve() not in inputs and not (temporary / stale.relative_to(target)).exists():
                    stale.unlink()
        if temporary.is_file():
            compress(temporary, target.suffix)
        if temporary.exists():
            _publish(temporary, target)


@contextmanager
def staged_outputs(files: Any, provenance: Path | None) -> Iterator[tuple[Any, Path | None]]:
    """Yield `files` and `provenance` with temporary output paths. An output named `...dir` is a folder."""
    for path in input_paths(files):
        if not path.is_file():
            cause = "is not a regular file. Save it to a file first." if path.exists() else "no such file."
            raise InputError(cause, path)
    inputs = {path.resolve() for path in input_paths(files)}
    targets = {param.name: getattr(files, param.name) for param in params(files) if param.about.role == "output"}
    targets = {name: path for name, path in (targets | {"provenance": provenance}).items() if path}
    taken = set(inputs)
    for path in targets.values():
        if path.resolve() in taken and not path.is_char_device():
            raise UsageError(f"{path} is given twice, and writing it would destroy the other file of that name.")
        taken.add(path.resolve())
    with ExitStack() as stack:
        paths = {
            name: stack.enter_context(_staged(path, name.endswith("dir"), inputs)) for name, path in targets.items()
        }
        record = paths.pop("provenance", None)
        yield replace(files, **paths), record
