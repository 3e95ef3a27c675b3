import numba
import numpy as np
import pytest

from octokick.sim.quantization import get_reported_direction, get_reported_distance


@numba.njit
def report(points, step):
    return [(get_reported_distance(z.real**2 + z.imag**2, step), get_reported_direction(z)) for z in points]


@pytest.mark.parametrize("step", [0.1, 0.01, 0.05])
def test_the_tables_agree_with_rcssservers_formulas(step):
    rng = np.random.default_rng(0)
    points = np.exp(rng.uniform(-5, 5.5, 200_000) + 1j * rng.uniform(-np.pi, np.pi, 200_000))
    points[:9] = 0, 1, -1, 1j, -1j, 2 + 2j, -2 + 2j, 2 - 2j, -2 - 2j
    distances, directions = np.array(report(points, step)).T
    expected = np.rint(np.exp(np.rint(np.log(abs(points) + 1e-10) / step) * step) * 10) * 0.1
    assert np.array_equal(distances, expected)
    assert np.array_equal(directions, np.rint(np.angle(points, deg=True)))
