import numpy as np
import pytest

from engine3d.maths.sobol import DIMENSIONS, sobol_digits


def test_the_first_points_are_the_published_ones():
    points = sum((sobol_digits(np.arange(4)) >> bit & 1) * 0.5 ** (bit + 1) for bit in range(24))
    assert points[3].tolist() == [0.75, 0.25, 0.25, 0.25, 0.75, 0.75, 0.25, 0.75]


@pytest.mark.parametrize("first", [0, 1024, 1 << 19])
def test_each_run_of_a_power_of_two_has_one_point_in_each_stratum(first):
    strata = np.sort(sobol_digits(first + np.arange(1024)) & 1023, axis=0)
    assert (strata == np.arange(1024)[:, None]).all() and strata.shape[1] == DIMENSIONS
