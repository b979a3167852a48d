"""exp and log in single precision. Unlike those of the C library, they let a loop vectorise."""

import numpy as np

from lacis.compiled import kernel

single = np.float32

LOG_2 = np.log(2)
_EXP_SERIES = tuple(single(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
_LOG_SERIES = tuple(single(2 / odd) for odd in (9, 7, 5, 3, 1))
_ROOT_OF_HALF = int(single(0.5**0.5).view(np.int32))
_FRACTION_BITS, _BIAS = 23, 127


@kernel
def exp(power: np.float32) -> np.float32:
    """Clip the power to ±80. With k the nearest whole number, `e^x = 2^k e^(x - k log 2)`."""
    x = min(max(power, single(-80)), single(80))
    k = np.rint(x * single(1 / LOG_2))
    rest, series = x - k * single(LOG_2), single(0)
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    return single(series * np.int32((np.int32(k) + _BIAS) << _FRACTION_BITS).view(np.float32))


@kernel
def log(number: np.float32) -> np.float32:
    """For a positive number `2^k m` with m near 1, `log m = 2 artanh((m - 1) / (m + 1))`."""
    bits = single(number).view(np.int32)
    k = np.int32(bits - _ROOT_OF_HALF) >> _FRACTION_BITS
    m = np.int32(bits - (k << _FRACTION_BITS)).view(np.float32)
    ratio, series = (m - single(1)) / (m + single(1)), single(0)
    for coefficient in _LOG_SERIES:
        series = series * ratio * ratio + coefficient
    return single(series * ratio + single(np.int32(k)) * single(LOG_2))
