"""The keys, defaults and units here are those of KHR_lights_punctual."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import DirectionalLight, PointLight, SpotLight, TPath, TWorld
from support.exchange import TRIANGLE, loaded, saved, world_with
from support.gltf_trees import SQUARE, gltf, read, written

LIGHTS = "KHR_lights_punctual"
DOWN = [-(0.5**0.5), 0, 0, 0.5**0.5]  # turns a node's -Z to glTF's -Y
THREE = [
    {"name": "sun", "type": "directional", "color": [1, 0, 0.214041], "intensity": np.pi},
    {"name": "bulb", "type": "point", "color": [1, 1, 1], "intensity": 2 * np.pi, "range": 20},
    {"name": "beam", "type": "spot", "spot": {"innerConeAngle": np.pi / 12, "outerConeAngle": np.pi / 6}},
]


def lit_by(*lights):
    pose = {"translation": [1, 2, 3], "rotation": DOWN}
    nodes = [pose | {"extensions": {LIGHTS: {"light": index}}} for index in range(len(lights))]
    parts = {"extensions": {LIGHTS: {"lights": lights}}, "extensionsUsed": [LIGHTS], "scenes": []}
    return gltf(SQUARE, nodes=[{"mesh": 0}, *nodes], **parts)


def aim_of(light):
    ahead = np.subtract(light.target, light.position) if isinstance(light, SpotLight) else np.array(light.direction)
    return ahead / np.linalg.norm(ahead)


def test_lights_are_read_in_our_units_and_axes(tmp_path):
    world, remarks = read(tmp_path, lit_by(*THREE))
    sun, bulb, beam = (light.at(0) for light in world.lights)

    assert_allclose(
        [*sun.color, sun.intensity, bulb.intensity, beam.intensity], [1, 0, 0.5, 1, 2, 1 / np.pi], atol=1e-6
    )
    assert_allclose([aim_of(sun), aim_of(beam), bulb.position], [(0, 0, -1), (0, 0, -1), (1, -3, 2)], atol=1e-9)
    assert_allclose([*bulb.fade, beam.hotspot, beam.falloff], [11, 20, 30, 60])
    assert (bulb.inverse_square, beam.inverse_square, beam.fade, remarks) == (True, True, None, "")
    assert world.default_lights  # they are back as soon as the file's are removed


def test_lights_are_written_back_on_their_own_nodes(tmp_path):
    world, _ = read(tmp_path, lit_by(*THREE))
    tree = written(world, tmp_path)

    for ours, theirs in zip(tree["extensions"][LIGHTS]["lights"], THREE, strict=True):
        assert {key: ours[key] for key in theirs} == {key: pytest.approx(value) for key, value in theirs.items()}
    assert (len(tree["nodes"]), tree["extensionsUsed"], saved(world, tmp_path / "b.glb")) == (4, [LIGHTS], "")


def test_lights_follow_their_parents_targets_and_paths(tmp_path):
    world = TWorld(frames=(0, 10))
    swing = TPath().key(0, position=(0, 0, 0), rotation=(0, 0, 0)).key(10, position=(4, 0, 1), rotation=(20, 0, 90))
    arm = world.add(TRIANGLE, path=swing, scale=(1, 2, 3), pivot=(1, 0, 0))
    flight = TPath().key(0, position=(0, 0, 9), intensity=1).key(10, position=(5, 5, 5), intensity=2)
    world.lights = [
        DirectionalLight((1, 2, -3), parent=arm),
        SpotLight((1, 1, 1), (0, 3, 0), parent=arm, target_parent=arm),
        SpotLight((0, 0, 7), target_parent=arm),
        SpotLight(path=flight),
    ]
    remarks = saved(world, path := tmp_path / "a.glb")

    for ours, back in zip(world.lights, loaded(path)[0].lights, strict=True):
        for frame in (0, 4, 10):
            assert_allclose(aim_of(back.at(frame)), aim_of(ours.at(frame)), atol=1e-5)
            assert_allclose(back.world_matrix(frame)[:3, 3], ours.world_matrix(frame)[:3, 3], atol=1e-5)
    assert "not kept: changes of a light's colour, strength or cone (1)" in remarks


def test_a_light_that_does_not_weaken_is_matched_at_the_model(tmp_path):
    world = world_with()
    world.lights = [PointLight((1, 0.5, 11.5), intensity=0.5), PointLight(visible=False), PointLight(intensity=-1)]
    (light,) = written(world, tmp_path)["extensions"][LIGHTS]["lights"]
    remarks = saved(world, tmp_path / "a.glb")

    assert light["intensity"] / 10**2 == pytest.approx(0.5 * np.pi)
    assert "matched at the model's centre" in remarks and "lights that are off or negative (2)" in remarks


@pytest.mark.parametrize(("hotspot", "falloff"), [(45, 45), (90, 10), (0, 0), (180, 180)])
def test_any_cone_is_written_as_a_valid_one(tmp_path, hotspot, falloff):
    tree = written(TWorld(lights=[SpotLight(hotspot=hotspot, falloff=falloff)]), tmp_path)
    cone = tree["extensions"][LIGHTS]["lights"][0]["spot"]

    assert 0 <= cone["innerConeAngle"] < cone["outerConeAngle"] <= np.pi / 2


@pytest.mark.parametrize("light", [{"type": "area"}, {"type": "point", "range": -1}, {"type": "spot", "color": 1}])
def test_a_bad_light_is_left_out(tmp_path, light):
    world, remarks = read(tmp_path, lit_by(light, THREE[0]))

    assert len(world.lights) == 1 and "the light of nodes[1] was left out" in remarks


def test_daylight_comes_with_advice(tmp_path):
    _, remarks = read(tmp_path, lit_by({"type": "directional", "intensity": 10_000 * np.pi}))

    assert "10,000 times as bright as white: lower the exposure" in remarks and "studio dims them" in remarks
