"""How the hot loops are compiled. No fast-math, so a result never depends on the size of its batch."""

import inspect
import logging
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

logger = logging.getLogger(__name__)

_SLOW_S = 8.0
Function = TypeVar("Function", bound=Callable[..., Any])
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


def kernel(function: Function) -> Function:
    """A loop that Python calls. It is cached on disk."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", nogil=True, _nrt=False)(function))


def pinned(function: Function) -> Function:
    """A kernel that always gets the same types. Numba takes a millisecond to work out those of a tuple of records."""
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            notice = threading.Timer(_SLOW_S, logger.info, ["Compiling, which takes up to a minute, and only once"])
            notice.daemon = True
            notice.start()
            entry = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
            notice.cancel()
        return entry(*arguments)

    return cast(Function, call)


def compiled(function: Function) -> Function:
    """A part of a kernel. Neither may allocate, which spares them Numba's reference counting on every call."""
    unwrapped = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    dispatcher = numba.njit(error_model="numpy", _nrt=False, forceinline=True, **unwrapped)(function)
    declared = [_SCALARS.get(parameter.annotation) for parameter in inspect.signature(function).parameters.values()]
    resolve = dispatcher.get_call_template

    # Left alone, Numba compiles a function again for every constant, and every width of number, that it is called with.
    def resolve_as_declared(arguments: Any, keywords: Any) -> Any:
        return resolve(tuple(scalar or given for scalar, given in zip(declared, arguments, strict=True)), keywords)

    dispatcher.get_call_template = resolve_as_declared
    return cast(Function, dispatcher)
