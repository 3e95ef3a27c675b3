import numba
import numpy as np
import pytest

from octokick.protocol.writing import put_integer, put_number, put_real

MAGNITUDES = 10 ** np.random.default_rng(0).uniform(-7, 9, 2000)
VALUES = np.concatenate([[0, 1, 9999, 10_000, 99_999_999, 10**8, 9.99999999], MAGNITUDES, -MAGNITUDES])


@numba.njit
def write_numbers(values, decimals, buffer):
    offset = 0
    for value in values:
        offset = put_real(buffer, put_number(buffer, put_integer(buffer, offset, int(value)), value, decimals), value)
    return offset


@pytest.mark.parametrize("decimals", [0, 1, 4, 6])
def test_numbers_are_written_as_python_writes_them(decimals):
    def format_number(value, decimals):
        return np.format_float_positional(np.round(value, decimals) + 0.0, decimals, unique=False, trim="-")

    buffer = np.empty(len(VALUES) * 80, np.uint8)
    words = iter(buffer[: write_numbers(VALUES, decimals, buffer)].tobytes().decode().split())
    for value in VALUES:
        real_decimals = max(6 - len(str(int(abs(value))).lstrip("0")), 0)
        expected = [str(int(value)), format_number(value, decimals), format_number(value, real_decimals)]
        assert [next(words) for _ in expected] == expected
