"""Every public field of every record refuses bad values, names itself, and is left as it was."""

import inspect

import numpy as np
import pytest

from engine3d import DirectionalLight, Gradient, Material, PointLight, SpotLight, T3DObject, TCamera, Texture, TWorld
from engine3d.scene.effect import Effect
from engine3d.scene.record import Field

KINDS = [TWorld, T3DObject, Material, DirectionalLight, PointLight, SpotLight, TCamera, Effect]
FIELDS = [(kind, name) for kind in KINDS for name, member in inspect.getmembers(kind) if isinstance(member, Field)]
NEVER_RIGHT = [object(), np.nan, -np.inf, 10**400, 1j, (0, np.nan, 0), (1, np.inf), ["a"] * 3, {1, 2, 3}, {1: 2}, b"ab"]
OUT_OF_RANGE = [
    (TWorld, {"fps": 0, "frames": (2, 1), "unit": -1, "ambient": 2, "background": "blurple", "cameras": {"a": 1}}),
    (T3DObject, {"id": -1, "rotation": (0, 0, 0, 0), "materials": [], "mode": "", "attributes": 1, "scale": (1, 2)}),
    (Material, {"color": (255, 0, 0), "opacity": 1.1, "shininess": -1, "line_width": 0, "params": {"a": (1, 2)}}),
    (Material, {"color": "#ff000080", "two_sided": "no", "texture": np.zeros((0, 2)), "environment": np.eye(2) * 2}),
    (DirectionalLight, {"direction": (0, 0, 0), "visible": 1}),
    (SpotLight, {"fade": (2, 1), "falloff": 181}),
    (TCamera, {"fov": 180, "size": (0, 1), "near": 0, "visibility": "zsort", "ortho_height": 0, "pixel_aspect": 0}),
    (TCamera, {"size": (10.5, 10), "position": "123"}),
    (Effect, {"shape": "cube", "radius": 0, "ripple": 1, "blend": 2, "fog": 0, "scale": -1}),
]


def assert_refused(record, name, value):
    before = getattr(record, name)
    with pytest.raises((TypeError, ValueError), match=f"^{name} "):
        setattr(record, name, value)
    assert getattr(record, name) is before


@pytest.mark.parametrize(("kind", "name"), FIELDS)
def test_nonsense_is_refused(kind, name):
    for value in NEVER_RIGHT:
        assert_refused(kind(), name, value)


@pytest.mark.parametrize(("kind", "values"), OUT_OF_RANGE)
def test_values_out_of_range_are_refused_when_set_and_when_given(kind, values):
    for name, value in values.items():
        assert_refused(kind(), name, value)
        with pytest.raises((TypeError, ValueError), match=f"^{name} "):
            kind(**{name: value})


@pytest.mark.parametrize(("kind", "name"), FIELDS)
def test_setting_a_field_tells_caches(kind, name):
    record = kind()
    before = record.revision

    setattr(record, name, getattr(record, name))

    assert record.revision != before


@pytest.mark.parametrize("color", ["red", "RED", "#f00", "#ff0000", (1, 0, 0), np.array([1, 0, 0], np.float32)])
def test_colours_come_in_any_usual_form(color):
    assert Material(color).color == (1, 0, 0)


def test_an_array_given_to_a_field_can_be_reused():
    obj = T3DObject(position=(place := np.zeros(3)), id=np.int64(3))
    place += 1

    assert (obj.position, obj.id) == ((0, 0, 0), 3)


def test_replace_changes_only_the_copy_and_only_fields():
    camera = TCamera(fov=30)

    assert (camera.replace(fov=60).fov, camera.fov) == (60, 30)
    for name in ("fow", "render"):
        with pytest.raises(TypeError, match=f"no field '{name}'"):
            camera.replace(**{name: 1})


def test_a_background_is_a_colour_a_gradient_an_image_or_nothing(tmp_path):
    Texture(np.eye(2)).to_image().save(sky := tmp_path / "sky.png")

    assert TWorld(background=0.5).background == (0.5, 0.5, 0.5)
    assert TWorld(background="Transparent").background is None
    assert TWorld(background=Gradient("white", "black")).background.middle == (0.5, 0.5, 0.5)
    assert TWorld(background=str(sky)).background.name == TWorld(background=sky).background.name == "sky.png"


def test_an_effects_tunnel_runs_along_y_with_its_own_y_up():
    matrix = Effect(position=(1, 0, 0), scale=2).world_from_effect()

    assert (matrix @ (0, 3, 5, 1)).tolist() == [1, 10, 6, 1]


@pytest.mark.parametrize("kind", [T3DObject, Material])
def test_defaults_which_go_in_unchecked_are_as_their_checks_would_store_them(kind):
    record = kind()
    for name in (name for owner, name in FIELDS if owner is kind):
        default = getattr(record, name)
        setattr(record, name, default)

        assert repr(getattr(record, name)) == repr(default)


@pytest.mark.parametrize("form", [tuple, list, np.array, lambda parts: tuple(np.array(parts))])
@pytest.mark.parametrize(("name", "good"), [("position", [1.0, 2.0, 3.0]), ("rotation", [0.0, 0.6, 0.0, 0.8])])
def test_floats_in_any_sequence_are_stored_plain_and_each_is_checked(form, name, good):
    obj = T3DObject(**{name: form(good)})

    assert repr(getattr(obj, name)) == repr(tuple(good))
    for place in range(len(good)):
        for bad in (np.nan, -np.inf, 2e100, None, "1"):
            assert_refused(obj, name, form([*good[:place], bad, *good[place + 1 :]]))
