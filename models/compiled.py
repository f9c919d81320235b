"""How the hot loops are compiled. No fast-math, so a result never depends on the size of its batch."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A loop that Python calls. It is cached on disk."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", nogil=True, _nrt=False)(function))


def compiled(function: Function) -> Function:
    """A part of a kernel. Neither may allocate, which spares them Numba's reference counting on every call."""
    options = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
