"""What compiled code cannot otherwise do with a whole record."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)
_CACHE_LINE = 64
_TO_READ, _KEEP_NEAR, _DATA = map(cgutils.int32_t, (0, 2, 1))


def wiper(spans: Sequence[range]) -> Callable[[Record], None]:
    """A function with which compiled code sets these bytes of a record to zero."""

    def wipe(_: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            for span in spans:
                start = cgutils.pointer_add(builder, arguments[0], span.start)
                cgutils.memset(builder, start, context.get_constant(numba.intp, len(span)), 0)
            return context.get_dummy_value()

        return numba.void(record), generate

    return intrinsic(wipe)


def prefetcher(spans: Sequence[range]) -> Callable[[Record], None]:
    """A function with which compiled code asks the processor to start fetching these bytes of a record from memory."""

    def prefetch(_: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
            hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            for span in spans:
                for offset in (*span[::_CACHE_LINE], span[-1]):
                    start = cgutils.pointer_add(builder, arguments[0], offset, cgutils.voidptr_t)
                    builder.call(hint, [start, _TO_READ, _KEEP_NEAR, _DATA])
            return context.get_dummy_value()

        return numba.void(record), generate

    return intrinsic(prefetch)


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    """`copy_record(target, source)`, where the source is of the target's class, or begins with its fields."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memmove(builder, *arguments, context.get_constant(numba.intp, target.size), 1)
        return context.get_dummy_value()

    fits = target == source or source.can_convert_to(typing, target) is not None
    return (numba.void(target, source), generate) if fits else None


@cache
def without_text(dtype: np.dtype) -> np.dtype:
    """The same layout with text as bytes, which compiled code can write."""
    if dtype.subdtype:
        return np.dtype((without_text(dtype.base), dtype.shape))
    if dtype.names is not None:
        return np.dtype([(name, without_text(dtype[name])) for name in dtype.names])
    return np.dtype(("u1", (dtype.itemsize,))) if dtype.kind == "S" else dtype


def raw(table: Table) -> Table:
    """The same memory with text seen as bytes, which compiled code can write."""
    return table.view(without_text(table.dtype))


def viewer(record: type[AnyRecord]) -> Callable[[Table], AnyRecord]:
    """A function with which compiled code sees an array of bytes, which must be long enough, as this record."""
    record_type = numba.from_dtype(without_text(record.dtype))

    def view(_: Any, memory: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(memory)(context, builder, arguments[0]).data
            return builder.bitcast(data, context.get_value_type(record_type))

        return record_type(memory), generate

    return intrinsic(view)


def pointer_to(record: type[AnyRecord]) -> Callable[[int], AnyRecord]:
    """A function with which compiled code sees the memory at an address as this record."""
    record_type = numba.from_dtype(without_text(record.dtype))

    def point(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(record_type))

        return record_type(address), generate

    return intrinsic(point)
