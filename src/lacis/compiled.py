"""How kernels are compiled: once, cached on disk, serial and free of the GIL."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.codegen import CPUCodeLibrary

from lacis.version import imported_source_digest

F = TypeVar("F", bound=Callable[..., Any])

# This much of fast math is enough for sums to vectorise, while infinities and NaN keep their meaning.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def kernel(function: F) -> F:
    return _compiled(function)


def inner_kernel(function: F) -> F:
    """Compile a function that makes no array, and so need not count references to those that it is given."""
    return _compiled(function, _nrt=False)


def _compiled(function: F, **options: bool) -> F:
    """Numba watches a kernel's own file alone, and would keep a stale copy of whatever that takes from others."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache._cache_file._version += imported_source_digest(function.__module__)
    return cast("F", dispatcher)


@cache
def _announce() -> None:
    logging.getLogger("lacis").warning("Compiling kernels. Only the first run after installing waits for this.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].__module__.startswith("lacis."):
            _announce()

    def on_end(self, compilation: Any) -> None:
        """Numba requires this method."""


event.register("numba:compile", _Announcer())


def _optimise_with_private_callees(library: Any, optimise: Any = CPUCodeLibrary._optimize_final_module) -> None:
    """Make each of our kernels call its own copies of other kernels.

    Numba optimises a copy for every caller, whose sums may be ordered differently, and then links all callers to
    whichever was loaded first. Results would depend on what a process had run before, and on whether it compiled.
    """
    functions = [function for function in library._final_module.functions if not function.is_declaration]
    if any(function.name.startswith("_ZN5lacis") for function in functions):
        for function in functions:
            if function.name.startswith("_ZN") and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
    optimise(library)


CPUCodeLibrary._optimize_final_module = _optimise_with_private_callees
