"""Arrays to and from the messages `Floats` and `Ints`.

Packed fixed-width values are the array's own bytes, which spares a Python object for each number.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES: dict[str, np.dtype[Any]] = {"lacis.v1.Floats": np.dtype("<f8"), "lacis.v1.Ints": np.dtype("<i4")}

_NARROW: dict[str, np.dtype[Any]] = {"uint8s": np.dtype("u1"), "uint16s": np.dtype("<u2")}
_MOST_NARROW = 2**20  # values: so that a request within the limit on its size cannot unpack to four times that


def fill(message: Any, array: NDArray[Any], narrow: bool) -> None:
    if array.ndim != 1:
        message.shape.extend(array.shape)
    if narrow and array.dtype == np.int32 and 0 < array.size <= _MOST_NARROW:
        top = int(array.view(np.uint32).max())  # unsigned, a negative number is the largest
        for field, dtype in _NARROW.items():
            if top < 256**dtype.itemsize:
                setattr(message, field, array.astype(dtype).tobytes())
                return
    data = array.astype(TYPES[message.DESCRIPTOR.full_name], copy=False).tobytes()
    header, length = bytearray(b"\x12"), len(data)  # field 2, then its length as a varint
    while length > 0x7F:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    message.MergeFromString(b"".join((header, bytes([length]), data)))


def read(message: Any) -> NDArray[Any]:
    dtype, values = TYPES[message.DESCRIPTOR.full_name], _narrow_values(message)
    if values is None:
        data = message.SerializeToString()
        values = np.frombuffer(data, dtype, offset=len(data) - len(message.values) * dtype.itemsize)
    try:
        return values.reshape(tuple(message.shape) or -1).astype(dtype)
    except ValueError:
        raise ValueError(f"the matrix is ragged: {len(values)} values do not fill {list(message.shape)}") from None


def size(ints: Any) -> int:
    """Count the values of an `Ints`, without unpacking them."""
    return len(ints.values) + sum(len(getattr(ints, field)) // dtype.itemsize for field, dtype in _NARROW.items())


def _narrow_values(message: Any) -> NDArray[Any] | None:
    given = [(field, data) for field in _NARROW if (data := getattr(message, field, None))]
    if not given:
        return None
    (field, data), *others = given
    if others or message.values:
        raise ValueError("give only one of values, uint8s and uint16s")
    if len(data) % _NARROW[field].itemsize or len(data) > _MOST_NARROW * _NARROW[field].itemsize:
        raise ValueError(f"{field} must hold whole values, and at most {_MOST_NARROW:,}")
    return np.frombuffer(data, _NARROW[field])
