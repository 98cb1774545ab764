"""Kernels compiled ahead of time, for installations that jobs cannot write to, such as container images.

numba's own cache is ignored in a read-only folder and on another model of CPU. `python -m cnseg.core.precompiled`
instead compiles every kernel for each broad class of CPU, into folders of the package that are only read afterwards.
An installation without those folders compiles for its own CPU, as usual.
"""

import platform
import sys
from collections.abc import Callable
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core import caching

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "compiled" / f"{sys.implementation.cache_tag}-numba-{numba.__version__}"
#: LLVM's names for classes of CPU, the fastest first, with what each needs. The x86-64 psABI defines v3.
_V3 = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"
_CPUS = {"x86-64-v3": _V3.split(), "generic": []} if platform.machine() == "x86_64" else {"generic": []}


class Locator(caching.InTreeCacheLocator):
    """Points numba at the kernels of the chosen class of CPU, without asking to write there."""

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "Locator | None":
        return cls(py_func, py_file) if _PACKAGE in Path(py_file).parents else None

    def get_cache_path(self) -> str:
        return str(_ROOT / numba.config.CPU_NAME)


def select() -> None:
    """Use the fastest precompiled kernels that this CPU can run, if there are any and numba has no other orders."""
    if numba.config.CPU_NAME is None and _ROOT.is_dir():
        features = binding.get_host_cpu_features()
        _use(next(cpu for cpu, needs in _CPUS.items() if all(features.get(name) for name in needs)))


def _use(cpu: str) -> None:
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = cpu, ""
    # numba's usual locators follow, for the functions of other packages.
    numba.config.CACHE_LOCATOR_CLASSES = (
        "cnseg.core.precompiled.Locator,UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator"
    )


def _compile(cpu: str) -> None:
    _use(cpu)
    for path in sorted(_PACKAGE.glob("*/kernels/[a-z]*.py")):
        import_module(f"cnseg.{path.parent.parent.name}.kernels.{path.stem}")


if __name__ == "__main__":
    # numba fixes its CPU once in a process, so each class needs a new one.
    with get_context("spawn").Pool(len(_CPUS), maxtasksperchild=1) as pool:
        pool.map(_compile, _CPUS, chunksize=1)
