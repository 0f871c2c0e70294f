"""Numba compilation: done at import, so that no run's clock includes it."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

from solvers.kernels.cache import cache_folder

numba.typeof(np.empty(0))  # Numba imports more on its first array: keep that off the clock too


def kernel(signature: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a function now, or load it from the user's cache folder.

    The cache is keyed by the text of the function's file, so it is never stale as long as a
    kernel calls only helpers in its own file. Nothing is written into the package.
    """

    def compile_now(function: Callable[..., Any]) -> Callable[..., Any]:
        source = Path(function.__code__.co_filename).read_bytes() + Path(__file__).read_bytes()
        settings = vars(numba.config)
        users_own = settings["CACHE_DIR"]
        settings["CACHE_DIR"] = str(cache_folder(hashlib.sha256(source).hexdigest()[:16]))
        try:
            return numba.njit(signature, cache=True, nogil=True, error_model="numpy")(function)
        finally:
            settings["CACHE_DIR"] = users_own

    return compile_now


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that kernels in the same file inline."""
    return numba.njit(inline="always", error_model="numpy")(function)
