"""What becomes of classic modes, alphas, one-sided faces, the shadow attributes, backdrops and the ground."""

import numpy as np
import pytest

import engine3d as e
from engine3d import DirectionalLight, Material, TCamera, Texture, primitives
from support.physical import even
from support.stage import light_in
from support.traced import MIRROR, dark_world, glass, glowing, light_of, matte, quad

pytestmark = pytest.mark.filterwarnings("error")

SPOT = TCamera((0, -1, 1), fov=0.1, size=(8, 8))
"""It sees the origin, from under anything at a height of 2."""
FLOOR, ROOF = primitives.plane(200), quad((0, 0, 2), (9, 0, 0), (0, 9, 0))
HALF = np.full((2, 2, 3), 188, np.uint8)
HALF_LIGHT = light_in(188)


def at_the_spot(world, samples=64, **settings):
    return light_of(SPOT, world, samples, **settings).mean()


def sunlit_floor(**fields):
    world = dark_world(lights=[DirectionalLight((0, 0.6, -0.8))])
    world.add(FLOOR, material=matte(), **fields)
    return world


@pytest.mark.parametrize("mode", [z + "gouraud" + rest for z in ("", "z_") for rest in ("", "_mapping", "_mapping_3d")])
def test_a_lit_classic_mode_is_matte_paint_with_the_texture_that_it_shows(mode):
    world = dark_world(lights=[DirectionalLight((0, 0.6, -0.8))])
    world.add(FLOOR, material=Material(texture=HALF), mode=mode)
    assert at_the_spot(world) == pytest.approx(0.8 * (HALF_LIGHT if "mapping" in mode else 1), rel=0.005)


def test_flat_keeps_its_facets():
    world, camera = dark_world(lights=[DirectionalLight((0, 1, 0))]), TCamera(fov=20, size=(32, 32))
    ball = world.add(primitives.sphere(segments=6, rings=3), mode="flat")
    facing = camera.render(world, antialias=True).color / 255  # the classic modes show the cosine itself
    assert np.median(np.abs(light_of(camera, world, 16) - facing)[facing > 0]) < 0.003
    ball.mode = "phong"
    assert np.median(np.abs(light_of(camera, world, 16) - facing)[facing > 0]) > 0.02


def test_a_classic_highlight_is_gloss():
    world = dark_world(lights=[DirectionalLight((0, -1, -1))])
    floor, peaks = world.add(FLOOR), []
    for fields in ({}, {"specular": 1, "shininess": 10}, {"specular": 1, "shininess": 100}):
        floor.material = Material("black", **fields)
        peaks.append(at_the_spot(world))
    assert 0 == peaks[0] < 3 * peaks[1] < peaks[2]


@pytest.mark.parametrize("share", [1, 0.4])
@pytest.mark.parametrize("color", ["white", "red"])
def test_environment_mapping_mirrors_the_real_scene_by_its_reflectivity(share, color):
    world = dark_world()
    world.add(FLOOR, material=Material(color, reflectivity=share, texture=HALF), mode="environment_mapping")
    world.add(quad((0, 20, 20), (0.3, 0, 0), (0, 0, 0.3)), material=glowing())
    assert light_of(SPOT, world, 256)[..., 0].mean() == pytest.approx(share, abs=0.035)


@pytest.mark.parametrize("mode", ["textmap", "textmap_3d", None])
def test_what_is_unlit_keeps_its_colour_reflects_nothing_and_lights_other_things(mode):
    world = dark_world(lights=[DirectionalLight((0, 0, 1))], exposure=2)
    blue = Material((0.2, 0.4, 0.7), unlit=mode is None, emissive=(0.1, 0, 0))
    world.add(FLOOR, material=blue, mode=mode, position=(0, 0, 2))
    upwards = SPOT.replace(target=(0, 0, 2))
    assert upwards.trace(world, samples=4).color == pytest.approx(upwards.render(world).color, abs=1)
    world.lights, roof_light = [], light_of(upwards, world).mean()
    world.add(FLOOR, material=matte(0.5))
    assert at_the_spot(world) == pytest.approx(0.5 * roof_light, rel=0.01)


def test_a_mode_of_your_own_gives_way_to_its_material_with_a_warning():
    @e.shading_mode
    def all_red_when_drawn(pixel):
        return "red"

    world = sunlit_floor(mode="all_red_when_drawn")
    with pytest.warns(UserWarning, match="'all_red_when_drawn' cannot be traced"):
        assert at_the_spot(world) == pytest.approx(0.8, rel=0.005)


def test_lines_cast_no_shadow_and_show_in_no_mirror():
    world = sunlit_floor()
    world.add(primitives.grid(8, divisions=40), position=(0, 0, 2), material=Material(line_width=9))
    assert at_the_spot(world) == pytest.approx(0.8, rel=0.005)
    world.objects[0].material = MIRROR
    assert at_the_spot(world) < 1e-4


def _with_alpha(alpha):
    return np.full((2, 2, 4), (1, 1, 1, alpha), float)


ALPHAS = {
    "opacity": (ROOF, {"opacity": 0.3}, 0.3),
    "none": (ROOF, {"opacity": 0}, 0),
    "texture": (ROOF, {"texture": _with_alpha(0.6), "opacity": 0.5}, 0.3),
    "points": (ROOF.replace(alphas=[0.7] * 4), {}, 0.7),
    "above the cutoff": (ROOF, {"texture": _with_alpha(0.4), "alpha_cutoff": 0.3}, 1),
    "below the cutoff": (ROOF, {"texture": _with_alpha(0.6), "alpha_cutoff": 0.7}, 0),
    "points below the cutoff": (ROOF.replace(alphas=[0.6] * 4), {"alpha_cutoff": 0.7}, 0),
}


@pytest.mark.parametrize("name", ALPHAS)
def test_alpha_is_the_share_of_rays_that_a_face_stops(name):
    (mesh, fields, alpha), world = ALPHAS[name], sunlit_floor()
    for height in (0, 0.5):
        world.add(mesh, material=matte(0, **fields), position=(0, 0, height), scale=(20, 20, 1))
    assert at_the_spot(world) == pytest.approx(0.8 * (1 - alpha) ** 2, abs=0.005)
    world.lights, world.environment, world.background = [], even(1), "transparent"
    assert at_the_spot(world, 256) == pytest.approx((1 - alpha) ** 2, abs=0.01)
    seen = SPOT.replace(target=(0, 0, 2)).trace(world, samples=256).alpha
    assert seen.mean() / 255 == pytest.approx(1 - (1 - alpha) ** 2, abs=0.01)


def test_the_back_of_a_one_sided_face_is_unseen_and_dark_but_blocks_and_reflects_light():
    world = sunlit_floor()
    roof = world.add(ROOF, material=glowing(two_sided=False))
    assert at_the_spot(world) == 0
    world.background = "red"
    assert (SPOT.replace(target=(0, 0, 2)).trace(world, samples=1).color == (255, 0, 0)).all()
    world.objects[0].material, roof.material = MIRROR, matte(0.5, two_sided=False)
    world.lights = [e.PointLight((0, 2, 1))]
    assert at_the_spot(world, bounces=2) == pytest.approx(0.5, rel=0.01)


def test_what_casts_no_shadow_is_seen_in_a_mirror_and_by_no_other_ray():
    world = sunlit_floor()
    roof = world.add(ROOF, material=matte(0), attributes=e.CASTS_NO_SHADOW)
    world.environment = even(0.5)
    assert at_the_spot(world) == pytest.approx(1.3, rel=0.005)
    world.objects[0].material = MIRROR
    assert at_the_spot(world) < 1e-4
    roof.material = glowing(0.3)
    assert at_the_spot(world) == pytest.approx(0.3, rel=0.005)


def test_what_takes_no_shadow_is_lit_through_anything():
    world = sunlit_floor(attributes=e.TAKES_NO_SHADOW)
    world.add(ROOF, material=matte(0))
    assert at_the_spot(world) == pytest.approx(0.8, rel=0.005)


@pytest.mark.parametrize(("shadows", "light"), [(True, 0), (None, 0.25), (False, 1.25)])
def test_shadows_overrules_the_lamps(shadows, light):
    world = sunlit_floor()
    world.lights = [DirectionalLight((0, 0, -1), shadows=True), DirectionalLight((0, 0, -1), intensity=0.25)]
    world.add(ROOF, material=matte(0))
    assert at_the_spot(world, 256, shadows=shadows) == pytest.approx(light, rel=0.01)


@pytest.mark.parametrize("by", ["emissive map", "alpha"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)], ids=["plain", "mirrored"])
def test_a_panel_that_glows_in_part_lights_as_that_part_would(by, scale):
    whole, part, lit = dark_world(), dark_world(), np.array([[0.0, 0, 0, 1]])
    stripes = Texture(np.dstack([lit] * 3 if by == "emissive map" else [lit * 0 + 1] * 3 + [lit]), filter="nearest")
    fields = {"maps": {"emissive": stripes}} if by == "emissive map" else {"texture": stripes}
    whole.add(quad((0, 0, 2), (2, 0, 0), (0, -1, 0)), material=glowing(9, two_sided=False, **fields), scale=scale)
    part.add(quad((1.5, 0, 2), (0.5, 0, 0), (0, -1, 0)), material=glowing(9))
    for world in (whole, part):
        world.add(FLOOR, material=matte())
    assert at_the_spot(whole, 256) == pytest.approx(at_the_spot(part), rel=0.02)


def tunnel(**fields):
    blots = np.random.default_rng(0).uniform(0.1, 0.8, (4, 4, 3))
    return e.Effect(**{"texture": blots, "scale": 0.02, "fog": 2000, "fog_color": "teal"} | fields)


@pytest.mark.parametrize("fields", [{}, {"shape": "planes"}, {"shape": "torus"}, {"ripple": 0.2}], ids=str)
def test_a_backdrop_shows_in_a_mirror_and_through_glass(fields):
    world, camera = dark_world(backdrop=tunnel(**fields)), TCamera((0.3, -1, 1), fov=40, size=(32, 32))
    direct, floor = (
        camera.render(world, antialias=True).color,
        world.add(primitives.plane(4), material=glass(thickness=0, ior=1)),
    )
    assert np.abs(camera.trace(world, samples=16).color - direct.astype(int)).mean() < 1
    floor.material, world.backdrop.fog = MIRROR, None
    from_below = (
        camera.replace(position=(0.3, -1, -1)).render(dark_world(backdrop=world.backdrop), antialias=True).color
    )
    assert np.abs(camera.trace(world, samples=16).color - from_below[::-1].astype(int)).mean() < 1


def test_the_cameras_near_does_not_cut_the_backdrop_in_a_mirror():
    world = dark_world(backdrop=e.Effect("planes", texture=HALF, height=0.1), tone_curve="none")
    world.add(FLOOR, material=MIRROR)
    assert light_of(SPOT.replace(near=1.35), world, 4).mean() == pytest.approx(HALF_LIGHT, rel=0.01)


def test_a_backdrop_lights_things_and_hides_the_environment_but_no_lamp():
    world = sunlit_floor()
    world.environment, world.tone_curve = even(9), "none"
    world.backdrop = e.Effect("sphere", texture=HALF, scale=0.02)
    assert at_the_spot(world) == pytest.approx(0.8 + HALF_LIGHT, rel=0.01)


def test_a_backdrop_hides_the_light_of_a_face_beyond_it():
    world = dark_world(backdrop=e.Effect("sphere", texture=HALF * 0, radius=1.8))
    world.add(FLOOR, material=matte())
    world.add(ROOF, material=glowing())
    assert at_the_spot(world) == 0
    world.backdrop.radius = 20
    assert at_the_spot(world) > 0.9


@pytest.mark.parametrize("background", ["white", "transparent", e.Gradient("white", "tan"), even(0.5)], ids=str)
def test_the_ground_darkens_the_background_by_its_opacity(background):
    world = dark_world(lights=[DirectionalLight((0, 0, -1))], background=background)
    world.add(quad((9, 0, 2), (9, 0, 0), (0, 9, 0)), material=matte(0))
    camera = TCamera((0, -1, 1), ortho_height=0.4, size=(16, 16))
    bare, world.ground = camera.render(world).color, e.Ground(0, opacity=0.4)
    picture, left = camera.trace(world, samples=16), np.where(np.arange(16) < 8, 1, 0.6)
    if background == "transparent":
        assert picture.alpha == pytest.approx(np.tile(255 * (1 - left), (16, 1)), abs=1.5)
    else:
        assert picture.color == pytest.approx(bare * left[:, None], abs=1.5)
    assert (picture.ids == -1).all()


def test_lamps_and_the_sky_each_darken_the_ground_and_no_mirror_shows_it():
    world = dark_world(lights=[DirectionalLight((0, 0, -1))], ambient=1, background="white", ground=e.Ground(0))
    lid = world.add(FLOOR, material=matte(two_sided=False), position=(0, 0, 1e-3), rotation=(180, 0, 0))
    assert SPOT.replace(fov=30).trace(world).color.mean() == pytest.approx(255 * 0.5 * 0.5, abs=2)
    lid.material = MIRROR
    assert at_the_spot(world) == pytest.approx(1, rel=0.005)
