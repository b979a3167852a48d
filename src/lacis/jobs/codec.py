"""Units' outputs as bytes: numbers, text, arrays, and tuples, lists, dicts and dataclasses of them. No pickle."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

import msgspec
import numpy as np

from lacis.jobs.plan import Unit

T = TypeVar("T")


def encode(output: object) -> bytes:
    return msgspec.msgpack.encode(output, enc_hook=_from_numpy)


def decode(unit: Unit[T], data: bytes) -> T:
    return cast("T", _decoder(unit.run.func).decode(data))


@cache
def _decoder(function: Callable[..., Any]) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(get_type_hints(function)["return"], dec_hook=_to_array)


def _from_numpy(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _to_array(_: type, parts: Any) -> object:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape).copy()
