"""A row of 32 floats as one value in a kernel.

LLVM maps it onto whatever vector registers the processor has. So code written with it is vectorised for any Q,
which a plain loop is only when Q is known at compile time.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 32


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


def _model(manager: Any, lanes: Lanes) -> Any:
    return models.PrimitiveModel(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


register_model(Lanes)(_model)


def _load(_: Any, array: Any, i: Any, j: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=1)

    return Lanes(array.dtype)(array, types.intp, types.intp), emit


def _store(_: Any, array: Any, i: Any, j: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, *arguments[:3]), align=1)

    return types.void(array, types.intp, types.intp, Lanes(array.dtype)), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, i: Any, j: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    row = builder.add(builder.mul(i, builder.extract_value(view.shape, 1)), j)
    return builder.gep(builder.bitcast(view.data, context.get_value_type(Lanes(kind.dtype)).as_pointer()), [row])


def _spread(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(blank, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))

    return Lanes(number)(number), emit


def _frexp(_: Any, lanes: Any) -> Any:
    layout = np.finfo(lanes.dtype.name)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, integers = arguments[0].type, ir.VectorType(ir.IntType(layout.bits), WIDTH)
        bits, shift = builder.bitcast(arguments[0], integers), integers([layout.nmant] * WIDTH)
        exponent = builder.sub(builder.lshr(bits, shift), integers([layout.maxexp - 1] * WIDTH))
        significand = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), floats)
        return context.make_tuple(builder, signature.return_type, [significand, builder.sitofp(exponent, floats)])

    return types.UniTuple(lanes, 2)(lanes), emit


def _binary(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, arguments: instruction(builder, *arguments)

    return intrinsic(typed)


def _reduction(instruction: str, identity: float) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = arguments[0].type.element
        name = f"llvm.vector.reduce.{instruction}.v{WIDTH}{scalar.intrinsic_name}"
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(scalar, [scalar, arguments[0].type]), name
        )
        return builder.call(reduce, [scalar(identity), arguments[0]], fastmath=("reassoc",))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), emit))


def _overload(symbol: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    apply = _binary(instruction)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None)


load = intrinsic(_load)  # load(array, i, j) is array[i, j, :], of a C-ordered array whose last axis is WIDTH long
store = intrinsic(_store)  # store(array, i, j, lanes) sets it
spread = intrinsic(_spread)  # one number in every lane
frexp = intrinsic(_frexp)  # positive lanes as a significand in [1, 2) and a power of 2
least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greatest = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
total = _reduction("fadd", 0.0)
product = _reduction("fmul", 1.0)
_overload(operator.add, ir.IRBuilder.fadd)
_overload(operator.sub, ir.IRBuilder.fsub)
_overload(operator.mul, ir.IRBuilder.fmul)
_overload(operator.truediv, ir.IRBuilder.fdiv)
