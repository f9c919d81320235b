"""How the hot loops are compiled. No fast-math, so a result never depends on the size of its batch."""

import inspect
import logging
import threading
import warnings
from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import typeof_impl

from wakeline.base.codes import Code, CodeType
from wakeline.base.toolkit.compile_cache import KernelCache

# A record that begins with another's fields may be taken for one, which is what is meant.
warnings.filterwarnings("ignore", "(?s).*considered a subtype of", numba.NumbaExperimentalFeatureWarning)

# Numba's own enumerations cannot be given to `max`, or stand in one expression with a row's field. So a `Code` is shown
# to it as a module of integers.
typeof_impl.register(CodeType, lambda codes, context: numba.types.Module(codes))
typeof_impl.register(Code, lambda member, context: numba.int64)

logger = logging.getLogger(__name__)

_SLOW_S = 8.0
Function = TypeVar("Function", bound=Callable[..., Any])
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


def kernel(function: Function) -> Function:
    """A loop that Python calls. It is cached on disk."""
    dispatcher = numba.njit(error_model="numpy", nogil=True, _nrt=False)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def pinned(function: Function) -> Function:
    """A kernel that always gets the same types. Numba takes a millisecond to work out those of a tuple of records."""
    entry, loading = None, threading.Lock()

    def call(*arguments: Any) -> Any:
        nonlocal entry
        with loading:
            if entry is None:
                notice = threading.Timer(_SLOW_S, logger.info, ["Compiling, which takes about a minute, and only once"])
                notice.daemon = True
                notice.start()
                entry = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
                notice.cancel()
        return entry(*arguments)

    return cast(Function, call)


class _PartLibrary(JITCodeLibrary):
    """Numba optimises each function with all that it calls, and makes machine code of it. A part needs neither."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _PartLibrary(target.codegen(), "part"), *others)


class _PartDispatcher(CPUDispatcher):
    """Compiled without the wrapper that Python needs, which saves much of the compiler's time."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Left alone, Numba compiles a function again for every constant and width of number that it is given."""
        declared = (_SCALARS.get(each.annotation) for each in inspect.signature(self.py_func).parameters.values())
        given = tuple(scalar or argument for scalar, argument in zip(declared, arguments, strict=True))
        return super().get_call_template(given, keywords)


class _Part:
    """Numba is given it only when something has to be compiled. There are a thousand, and most runs need none."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _dispatcher(self) -> Any:
        options = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True, "pipeline_class": _PartCompiler}
        dispatcher = numba.njit(error_model="numpy", _nrt=False, **options)(self._function)
        dispatcher.__class__ = _PartDispatcher
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        return self._dispatcher._numba_type_

    @cached_property
    def _as_kernel(self) -> Callable[..., Any]:
        return kernel(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self._as_kernel(*arguments)


def compiled(function: Function) -> Function:
    """A part of a kernel. Neither may allocate, which spares them Numba's reference counting on every call."""
    return cast(Function, _Part(function))
