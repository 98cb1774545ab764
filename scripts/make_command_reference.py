"""Write docs/commands.md from cnseg/specs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cnseg.specs import COMMANDS, STAGES
from cnseg.specs.base import Param, Stage, params

TARGET = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """\
<!-- Written by scripts/make_command_reference.py from cnseg/specs. Edit those, not this file. -->
# Commands

`cnseg COMMAND --help` prints the same facts. Each stage is also a script in `tools/`, a [Galaxy tool](galaxy.md), an
[image tag](containers.md) and a [Python function](python.md). Every command but `run`, which always writes one, takes
`--provenance FILE` for a record of its version, options and inputs. See also [file formats](formats.md) and
[exit codes](clinical.md#exit-codes).
"""


def _params(stage: Stage) -> list[Param]:
    return sorted([*params(stage.files), *params(stage.options)], key=lambda param: not param.about.positional)


def _spelled(param: Param) -> str:
    if param.about.positional:
        return "FILE" + "..." * param.many
    if param.kind is bool:
        return param.flag
    names = {Path: "DIR" if param.name.endswith("dir") else "FILE", int: "N", float: "X"}
    value = ",".join(param.about.choices) or names.get(param.kind, "TEXT")
    return f"{param.flag}={value}" + "..." * param.many


def _row(param: Param) -> str:
    about = param.about
    unset = param.default is None or param.default is False or param.default == ()
    sentences = (
        "Writes: " * (about.role == "output") + about.label,
        about.help.removesuffix("."),
        "Required" if param.required else "" if unset else f"Default `{param.default}`",
    )
    return f"| `{_spelled(param)}` | {'. '.join(filter(None, sentences))}. |"


def _shared() -> list[Param]:
    """Return what several commands declare alike. `run` does not count, since it declares all."""
    counts = Counter(param for stage in COMMANDS if not stage.whole_run for param in _params(stage))
    return [param for param, count in counts.items() if count > 1 and not param.about.positional]


def _table(listed: list[Param]) -> Iterator[str]:
    rows = [_row(param) for role in ("input", "output", "option") for param in listed if param.about.role == role]
    yield from ("", "| Flag | Meaning |", "|---|---|", *rows)


def _section(stage: Stage) -> Iterator[str]:
    """Yield a command's own flags. It only names those that are described elsewhere."""
    yield from ("", f"## {stage.name}", "", f"{stage.summary[0].upper()}{stage.summary[1:]}.")
    if stage.name == "run":
        elsewhere = [param for other in STAGES for param in _params(other)]
        also = "It also takes the settings of every stage, and the inputs that no stage writes."
    else:
        elsewhere = _shared()
        flags = " ".join(f"`{param.flag}`" for param in _params(stage) if param in elsewhere)
        also = flags and f"[Shared](#shared-flags): {flags}"
    yield from _table([param for param in _params(stage) if param not in elsewhere])
    yield from ("", also) if also else ()


def reference() -> str:
    """Return the text of the page."""
    sections = (line for stage in COMMANDS for line in _section(stage))
    return "\n".join([INTRODUCTION.rstrip(), *sections, "", "## Shared flags", *_table(_shared()), ""])


if __name__ == "__main__":
    TARGET.write_text(reference(), encoding="utf-8")
