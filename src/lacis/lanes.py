"""A row of `WIDTH` floats, or a short one of 8, as one value in a kernel.

LLVM maps it onto whatever vector registers the processor has. So code written with it is vectorised for any Q,
which a plain loop is only when Q is known at compile time.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, overload, register_model

# The features that numba compiles for. Without AVX-512's registers, rows of 32 would spill into memory.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDTH, SHORT = 32 if "+avx512f" in _FEATURES else 16, 8


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


def _model(manager: Any, lanes: Lanes) -> Any:
    vector = ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width)
    return models.PrimitiveModel(manager, lanes, vector)


register_model(Lanes)(_model)


def _loader(width: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature.args[0], width, *arguments), align=1)

    return intrinsic(lambda _, array, i, j: (Lanes(array.dtype, width)(array, types.intp, types.intp), emit))


def _store(_: Any, array: Any, i: Any, j: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, value.width, *arguments[:3]), align=1)

    return types.void(array, types.intp, types.intp, Lanes(array.dtype, value.width)), emit


def _prefetch(_: Any, array: Any, i: Any, j: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, SHORT, *arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        for_writing_soon = map(cgutils.int32_t, (1, 3, 1))
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *for_writing_soon]
        )

    return types.void(array, types.intp, types.intp), emit


def _address(context: Any, builder: Any, kind: Any, width: int, array: Any, i: Any, j: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    offset = builder.add(builder.mul(i, builder.extract_value(view.shape, 1)), j)
    first = builder.gep(view.data, [builder.mul(offset, offset.type(width if kind.ndim == 3 else 1))])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype, width)).as_pointer())


def _spreader(width: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(blank, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), width), None))

    return intrinsic(lambda _, number: (Lanes(number, width)(number), emit))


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
        name = f"llvm.vector.reduce.{instruction}.v{arguments[0].type.count}{scalar.intrinsic_name}"
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(scalar, [scalar, arguments[0].type]), name
        )
        return builder.call(reduce, [scalar(identity), arguments[0]], fastmath=("reassoc",))

    return intrinsic(lambda _, lanes: (lanes.dtype(lanes), emit))


def _overload(symbol: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    apply = _binary(instruction)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None)


# In a C-ordered array, load(array, i, j) is array[i, j, :] if the last of three axes is as long as the lanes, or the
# run that begins at array[i, j] if there are two.
load, load_short = _loader(WIDTH), _loader(SHORT)
store = intrinsic(_store)  # store(array, i, j, lanes) sets it
prefetch = intrinsic(_prefetch)  # asks for the memory that load_short would read
spread, spread_short = _spreader(WIDTH), _spreader(SHORT)  # one number in every lane
frexp = intrinsic(_frexp)  # positive lanes as a significand in [1, 2) and a power of 2
least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greatest = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
total = _reduction("fadd", 0.0)
product = _reduction("fmul", 1.0)
_overload(operator.add, ir.IRBuilder.fadd)
_overload(operator.sub, ir.IRBuilder.fsub)
_overload(operator.mul, ir.IRBuilder.fmul)
_overload(operator.truediv, ir.IRBuilder.fdiv)
