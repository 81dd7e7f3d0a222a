"""Light where features meet: in users' modes, with attributes and maps, and with several lights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    CASTS_NO_SHADOW,
    DirectionalLight,
    Ground,
    Material,
    SpotLight,
    TCamera,
    Texture,
    TWorld,
    primitives,
    shading_mode,
)
from support.stage import unlit

ABOVE = TCamera((0, 0, 9), ortho_height=8, size=(64, 64))


def sun():
    """Return a light by which a shadow lies as far along X as its caster is high."""
    return DirectionalLight((1, 0, -1), shadows=True)


def color_at(picture, point, camera=ABOVE):
    column, row, _ = camera.project(point).astype(int)
    return picture.color[row, column]


@pytest.mark.parametrize(("name", "axis"), [("tangent", (1, 0, 0)), ("bitangent", (0, 1, 0))])
def test_a_mode_can_read_a_tangent_before_anything_else(name, axis):
    shading_mode(name="tangents")(lambda pixel: getattr(pixel, name))
    world = unlit()
    world.add(primitives.plane(4), mode="tangents")
    assert_array_equal(color_at(ABOVE.render(world), (0, 0, 0)), np.multiply(axis, 255))
