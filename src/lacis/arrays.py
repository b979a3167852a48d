"""Array types, for annotations and for the fields of records.

Fields always hold writable, C-ordered arrays of one type: to numba, any other array means a new compilation.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainValidator


def _writable(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.flags.writeable else array.copy()


def _floats(value: Any) -> NDArray[np.float64]:
    try:
        return _writable(np.asarray(value, np.float64, order="C"))
    except (TypeError, ValueError):
        raise ValueError("must be numbers, in rows of equal length") from None


def _ints(value: Any) -> NDArray[np.int32]:
    given = np.asarray(value)
    if given.dtype != np.int32 and not np.array_equal(given, given.astype(np.int32)):
        raise ValueError("must be whole numbers that fit in 32 bits")
    return _writable(np.asarray(given, np.int32, order="C"))


Floats = Annotated[NDArray[np.float64], PlainValidator(_floats)]
Ints = Annotated[NDArray[np.int32], PlainValidator(_ints)]
Bools = NDArray[np.bool_]
Singles = NDArray[np.float32]
