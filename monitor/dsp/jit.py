"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any

from numba import njit


def jit(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit(**options)`, releasing the GIL, dividing as NumPy does, and cached on disk where that is possible."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # A read-only install and no writable home: compile in each process instead.
            return njit(**options)(function)

    return compiled
