import numba
import pytest

from octokick.core.random_streams import RandomStream, sample_beta, sample_uniform, skip_samples
from octokick.la import Automaton


def test_a_users_function_can_call_a_callee_that_a_kernel_has_linked():
    Automaton("thompson", 2).choose()
    streams = RandomStream.create_array(2)
    sample_twice = numba.njit(lambda stream: sample_beta(stream, 2.0, 3.0) + sample_beta(stream, 0.5, 4.0))
    assert sample_twice(streams[0]) == pytest.approx(sample_twice.py_func(streams[1]))


def test_skipping_samples_advances_a_stream_as_drawing_them_does():
    first, second = RandomStream.create_array(2)
    skip_samples(first, 5)
    assert sample_uniform(first) == [sample_uniform(second) for _ in range(6)][-1]
