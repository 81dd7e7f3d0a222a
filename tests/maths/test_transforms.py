import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d.maths import quaternions
from engine3d.maths.arrays import box_around, frozen, read_frozen, unit
from engine3d.maths.transforms import compose, decompose, has_shear, mirrors, normal_matrix, transform_points

RNG = np.random.default_rng(0)
TURNS = unit(RNG.normal(size=(100, 4)))
MATRICES = compose(RNG.normal(size=(100, 3)), TURNS, RNG.normal(size=(100, 3)))


def test_a_matrix_scales_then_turns_then_moves():
    matrix = compose((10, 0, 0), quaternions.from_angles((0, 0, 90)), (2, 3, 4))

    assert_allclose(transform_points(matrix, (1, 1, 1)), (7, 2, 4))


@pytest.mark.parametrize(
    "scale", [(1, 2, 3), (1, -2, 3), (-1, -1, -1), (0, 2, 3), (0, 0, 1), (0, 0, 0), (1e-9, 1, 1e9)]
)
def test_decomposing_keeps_the_matrix_even_if_mirrored_or_flat(scale):
    matrices = compose((1, 2, 3), TURNS, scale)

    assert_allclose(compose(*decompose(matrices)), matrices, rtol=1e-9, atol=1e-20)


def test_a_turn_inside_an_uneven_scale_is_shear():
    assert not has_shear(MATRICES)
    assert has_shear(compose(scale=(1, 2, 1)) @ compose(rotation=quaternions.from_angles((0, 0, 30))))


def test_mirroring_is_seen_at_any_scale():
    scales = [(1e-200, 1e-200, -1e-200), (-1e200, 1e200, 1e200), (-1, -1, 1), (-1, 0, 1)]

    assert mirrors(compose(rotation=TURNS[0], scale=scales)).tolist() == [True, True, False, False]


def test_normals_go_by_the_inverse_transpose_and_survive_flattening():
    expected = np.linalg.inv(MATRICES[:, :3, :3]).swapaxes(1, 2) @ (1, 2, 3)

    assert_allclose(unit(normal_matrix(MATRICES) @ (1, 2, 3)), unit(expected), atol=1e-9)
    assert_allclose(unit(normal_matrix(compose(scale=(2, 2, 0))) @ (1, 1, 1)), (0, 0, 1))


def test_zero_vectors_stay_zero_and_boxes_hold_their_points():
    assert_array_equal(unit([(0, 0, 0), (0, 3, 4)]), [(0, 0, 0), (0, 0.6, 0.8)])
    assert_array_equal(box_around(np.array([(1, 5, 3), (4, 2, -6)])), [(1, 2, -6), (4, 5, 3)])


def test_a_read_only_view_of_a_writable_array_is_still_copied():
    owner = np.zeros(3)
    kept = [frozen(np.broadcast_to(owner, 3)), frozen(np.frombuffer(owner.data.toreadonly()))]
    owner[:] = 1

    assert_array_equal(kept, np.zeros((2, 3)))


@pytest.mark.parametrize("data", [bytes(16), read_frozen(io.BufferedReader(io.BytesIO(bytes(16))), 99).data])
def test_memory_that_cannot_change_is_shared(data):
    array = frozen(np.frombuffer(data))

    assert len(array) == 2
    assert np.shares_memory(array, np.frombuffer(data))
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.flags.writeable = True
