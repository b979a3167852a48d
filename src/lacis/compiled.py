"""How kernels are compiled: once, cached on disk, serial and free of the GIL."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Enough for sums to vectorise, while infinities and NaN keep their meaning.
_REORDER = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile a function. Its cache goes stale only with its own file: `make clean` after editing a callee."""
    return cast("F", numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_REORDER)(function))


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
