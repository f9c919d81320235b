"""Arithmetic on a whole field of a record at once, in the processor's vector registers.

Numba cannot rule out that two arrays overlap, so a plain loop writes every partial sum back to memory. Each sum is
taken in the plain loop's order, and has the same result.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def _start(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _row(builder: Any, start: Any, width: int) -> Any:
    return builder.bitcast(start, ir.VectorType(start.type.pointee, width).as_pointer())


def _repeated(builder: Any, value: Any, width: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, width)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(single, single, ir.VectorType(cgutils.int32_t, width)(None))


@intrinsic
def weigh(_: Any, sums: Any, bias: Any, values: Any, weights: Any) -> Any:
    """`weigh(sums, bias, values, weights)` sets `sums` to `bias + values @ weights`. All are fields of records."""
    count, width = weights.shape
    assert sums.shape == bias.shape == (width,) and values.shape == (count,)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        target, first, factors, rows = (_start(context, builder, *pair) for pair in pairs)
        total = cgutils.alloca_once_value(builder, builder.load(_row(builder, first, width), align=1))
        with cgutils.for_range(builder, cgutils.intp_t(count)) as loop:
            factor = _repeated(builder, builder.load(cgutils.gep(builder, factors, loop.index), align=1), width)
            start = cgutils.gep(builder, rows, builder.mul(loop.index, cgutils.intp_t(width)))
            product = builder.fmul(factor, builder.load(_row(builder, start, width), align=1))
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), _row(builder, target, width), align=1)
        return context.get_dummy_value()

    return numba.void(sums, bias, values, weights), generate


@intrinsic
def count_reached(_: Any, edges: Any, row: Any, value: Any) -> Any:
    """`count_reached(edges, row, value)` is `(value >= edges[row]).sum()`, for a field of a record."""
    width = edges.shape[1]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.mul(arguments[1], cgutils.intp_t(width))
        start = cgutils.gep(builder, _start(context, builder, edges, arguments[0]), first)
        limits = builder.load(_row(builder, start, width), align=1)
        reached = builder.fcmp_ordered(">=", _repeated(builder, arguments[2], width), limits)
        return builder.ctpop(builder.zext(builder.bitcast(reached, ir.IntType(width)), cgutils.intp_t))

    return numba.intp(edges, numba.intp, edges.dtype), generate
