"""The one way that this package compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba import njit


def jit(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit(**options)`, releasing the GIL, dividing as NumPy does, and cached on disk where that is possible."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
        dispatcher = njit(**options)(function)
        # With no writable folder, or a numba whose internals have changed, each process compiles for itself.
        with suppress(Exception):
            dispatcher._cache = _disposable_cache()(function)
            # It would import other packages' extensions to numba, which are of no use here and can be slow.
            dispatcher._compilation_chain_init_hook = lambda: None
        return dispatcher

    return compiled


@cache
def _disposable_cache() -> type:
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class DisposableCache(FunctionCache):
        """A power cut can leave numba's files empty, and a disk can be full. Either costs only a compilation."""

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            try:
                # numba would first import all that it can compile, which takes longer than loading every kernel.
                rtsys.initialize(target_context)
                return self._load_overload(sig, target_context)
            except Exception:  # a damaged pickle can raise anything
                with suppress(Exception):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with suppress(Exception):
                super().save_overload(*arguments)

    return DisposableCache
