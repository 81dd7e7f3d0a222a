"""The 17 modes. One steep triangle, with its own normal, colour and UV at each corner, tells them all apart."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import INVISIBLE, Material, Mesh, ModeError, PointLight, TCamera, Texture, TWorld, primitives
from engine3d.shading import modes
from support.rays import pixel_rays
from support.reference import meet
from support.stage import card, on_screen, pixel_camera, unit, unlit

CAMERA = TCamera((0, 0, 0), (0, 1, 0), fov=70, size=(97, 80), near=1, far=9)
POINTS = np.array([(-1.3, 2, -1.2), (5.5, 8, -2), (-0.5, 4, 2.5)])
NORMALS = unit(np.array([(-0.5, -1, -0.4), (0.8, -1, -0.2), (0, -1, 0.9)]))
UVS = np.array([(0.1, 0.1), (0.9, 0.2), (0.3, 0.9)])
COLORS = np.array([(1, 0.8, 1), (0.8, 1, 0.9), (1, 1, 0.6)]) * (0.9, 1, 0.8)
LAMP, AMBIENT, SPECULAR, SHININESS = np.array([1, 0, 1]), 0.15, 0.4, 12
_STEPS = (np.arange(256) + 0.5) / 256
RAMP = Texture(np.dstack([*np.meshgrid(_STEPS, _STEPS[::-1]), np.full((256, 256), 0.5)]), wrap="clamp")
"""Red is u and green is v."""

DEPTH, IN_SPACE = meet(POINTS, *pixel_rays(CAMERA))
INSIDE = (IN_SPACE > 0.02).all(axis=-1)
DEPTH, IN_SPACE = DEPTH[INSIDE], IN_SPACE[INSIDE]
ON_SCREEN = IN_SPACE * POINTS[:, 1] / DEPTH[:, None]


def light(points, normals):
    to_lamp = unit(LAMP - points)
    facing = (normals * to_lamp).sum(axis=-1, keepdims=True)
    gloss = (normals * unit(to_lamp - unit(points))).sum(axis=-1, keepdims=True)
    return AMBIENT + 0.8 * facing.clip(0), 0.8 * SPECULAR * gloss.clip(0) ** SHININESS * (facing > 0)


def lit(base, lighting):
    return base * lighting[0] + lighting[1]


def ramp(uvs):
    return np.column_stack([uvs, np.full(len(uvs), 0.5)])


def expected_colors():
    color, points, normals = IN_SPACE @ COLORS, IN_SPACE @ POINTS, unit(IN_SPACE @ NORMALS)
    at_corners, at_pixels = light(POINTS, NORMALS), light(points, normals)
    blended, cue = [IN_SPACE @ part for part in at_corners], 1 - 0.8 * (DEPTH[:, None] - 1) / 8
    own_normal = unit(np.cross(POINTS[1] - POINTS[0], POINTS[2] - POINTS[0]))
    mirrored = unit(points) - 2 * normals * (unit(points) * normals).sum(axis=-1, keepdims=True)
    on_ball = unit(mirrored - (0, 1, 0))  # the normal of the mirror ball that shows that direction
    colors = {
        "flat": lit(COLORS.mean(axis=0), light(POINTS.mean(axis=0), own_normal)) + 0 * color,
        "gouraud": IN_SPACE @ lit(COLORS, at_corners),
        "z_gouraud": color * cue,
        "phong": lit(color, at_pixels),
        "environment_mapping": color * ramp(0.5 + on_ball[:, [0, 2]] / 2) + at_pixels[1],
    }
    for suffix, weights in (("", ON_SCREEN), ("_3d", IN_SPACE)):
        base = colors["textmap" + suffix] = color * ramp(weights @ UVS)
        colors["gouraud_mapping" + suffix] = lit(base, blended)
        colors["z_gouraud_mapping" + suffix] = base * cue
        colors["phong_mapping" + suffix] = lit(base, at_pixels)
    return {mode: 255 * values.clip(0, 1) for mode, values in colors.items()}


EXPECTED = expected_colors()


def draw(mode, **material):
    world = TWorld(ambient=AMBIENT, lights=[PointLight(LAMP, intensity=0.8)])
    finish = Material((0.9, 1, 0.8), **{"specular": SPECULAR, "shininess": SHININESS, "texture": RAMP} | material)
    world.add(Mesh(POINTS, [(0, 1, 2)], NORMALS, UVS, COLORS / (0.9, 1, 0.8)), material=finish, mode=mode)
    return CAMERA.render(world)


def test_the_registry_holds_the_17_classic_modes_and_four_more():
    built_in = {name for name, mode in modes().items() if mode.function.__module__.startswith("engine3d.")}
    assert built_in == {*EXPECTED, "invisible", "dots", "z_dots", "wire", "pbr", "hidden_line", "cloud", "unlit_cloud"}
    assert len(built_in) == 21 and all(modes()[name].summary for name in built_in)


@pytest.mark.parametrize("mode", EXPECTED)
def test_a_face_mode_draws_its_own_formula_and_no_other(mode):
    drawn = draw(mode).color[INSIDE]
    assert_allclose(drawn, EXPECTED[mode], atol=1.6)
    assert all(np.abs(drawn - other).max() > 12 for name, other in EXPECTED.items() if name != mode)


def test_invisible_draws_nothing():
    picture = draw("invisible")
    assert not picture.color.any() and not picture.alpha.any() and (picture.ids == -1).all()


@pytest.mark.parametrize(("mode", "brightness"), [("dots", [1, 1, 1]), ("z_dots", [0.9, 0.3, 0.7])])
def test_dots_are_the_points_and_z_dots_darken_with_distance(mode, brightness):
    picture = draw(mode)
    x, y = (
        (np.array([48.5, 40]) + POINTS[:, [0, 2]] / POINTS[:, [1]] * (40, -40) / np.tan(np.radians(35))).astype(int).T
    )
    assert np.count_nonzero(picture.alpha) == 3
    assert_allclose(picture.color[y, x], 255 * COLORS * np.array(brightness)[:, None], atol=1)
    assert_allclose(picture.depth[y, x], POINTS[:, 1], rtol=1e-4)


def test_wire_draws_the_edges_unlit_and_leaves_the_face_open():
    world = TWorld(lights=[])
    world.add(card(1.5, 1.5, 9.5, 9.5), mode="wire", material=Material("red"))
    red = pixel_camera(11, 11).render(world).color[..., 0]
    outline = np.pad(np.pad(np.eye(7)[::-1], 1, constant_values=1), 1)
    assert_array_equal(red, 255 * outline)


def test_wire_draws_a_shared_edge_once_even_if_its_points_are_doubled():
    world = unlit()
    mesh = card(1.5, 1.5, 9.5, 9.5)
    doubled = Mesh(mesh.points[mesh.faces].reshape(-1, 3), [(0, 1, 2), (3, 4, 5)])
    world.add(doubled, mode="wire", material=Material(opacity=0.4))
    assert pixel_camera(11, 11).render(world).color[5, [1, 5], 0].tolist() == [102, 102]


def test_without_near_and_far_depth_shading_spans_the_world():
    world = unlit()
    for column, depth in enumerate((10, 15, 20)):
        world.add(card(column, 0, column + 1, 1, depth), mode="z_gouraud")
    assert_allclose(pixel_camera(3, 1).render(world).color[0, :, 0], [255, 153, 51], atol=1)


def test_a_panorama_is_fixed_to_the_world_with_its_middle_along_y():
    panorama = Texture(RAMP.pixels[::2], wrap="clamp")
    world = unlit()
    world.add(primitives.sphere(), material=Material(environment=panorama))
    for eye, (u, v) in {(0, 9, 0): (0.5, 0.5), (9, 0, 0): (0.75, 0.5), (-9, 0, 9): (0.25, 0.75)}.items():
        assert_allclose(TCamera(eye, size=(1, 1)).render(world).color[0, 0, :2], (255 * u, 255 * v), atol=2)


def test_the_built_in_environment_has_a_blue_sky_over_a_warm_floor():
    world = unlit()
    world.add(primitives.sphere(), mode="environment_mapping")
    top, bottom = TCamera(ortho_height=2, size=(41, 41)).render(world).color[[7, 33], 20].astype(int)
    assert top[2] > top[0] + 40 and bottom[0] > bottom[2]


def test_reflectivity_mixes_the_mirror_with_the_lit_surface():
    expected = 0.25 * EXPECTED["environment_mapping"] + 0.75 * EXPECTED["phong_mapping_3d"]
    assert_allclose(draw("environment_mapping", reflectivity=0.25).color[INSIDE], expected, atol=1.6)


@pytest.mark.parametrize(
    ("material", "mode"),
    [({"texture": None}, "phong"), ({}, "phong_mapping_3d"), ({"environment": RAMP}, "environment_mapping")],
)
def test_with_no_mode_an_object_shows_all_that_its_material_has(material, mode):
    assert_allclose(draw(None, **material).color[INSIDE], EXPECTED[mode], atol=1.6)


def test_letter_case_does_not_matter_and_an_objects_mode_beats_its_materials():
    world = unlit()
    box = world.add(card(0, 0, 4, 4), material=Material(mode="Invisible"))
    assert not pixel_camera(4, 4).render(world).alpha.any()
    box.mode = "FLAT"
    assert pixel_camera(4, 4).render(world).alpha.all()


def test_a_texture_mode_without_a_texture_shows_the_colour():
    assert_allclose(draw("phong_mapping", texture=None).color[INSIDE], EXPECTED["phong"], atol=1.6)


def test_an_unknown_mode_gets_the_nearest_matches():
    with pytest.raises(ModeError, match=r"'gourad'.*nearest: gouraud"):
        draw("gourad")


def test_objects_of_all_modes_mix_in_one_picture():
    names, camera, together = (
        [*EXPECTED, "invisible", "dots", "z_dots", "wire"],
        pixel_camera(170, 10, far=30),
        TWorld(),
    )
    expected = 0
    for place, mode in enumerate(names):
        fields = {"mode": mode, "material": Material(texture=RAMP), "position": on_screen((10 * place + 5, 5))}
        alone = TWorld()
        for world in (together, alone):
            world.add(primitives.sphere(4, segments=8, rings=4), **fields)
        expected += camera.render(alone).color
    assert_array_equal(camera.render(together).color, expected)


def test_the_invisible_attribute_hides_an_object_but_not_its_children_and_keeps_its_mode():
    world, camera = unlit(), pixel_camera(2, 1)
    parent = world.add(card(0, 0, 1, 1), mode="flat", attributes=INVISIBLE)
    child = world.add(card(1, 0, 2, 1), parent=parent)
    assert camera.render(world).ids.tolist() == [[-1, child.id]]
    parent.attributes &= ~INVISIBLE
    assert camera.render(world).ids.tolist() == [[parent.id, child.id]]
    assert parent.mode == "flat"
