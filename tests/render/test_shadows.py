"""Shadows lie where rays to the light are blocked. The scenes are of boxes and balls, which a ray meets exactly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    CASTS_NO_SHADOW,
    TAKES_NO_SHADOW,
    DirectionalLight,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    TCamera,
    Texture,
    TFixedView,
    TPath,
    TWorld,
    primitives,
    set_threads,
    shading_mode,
)
from engine3d.pipeline.passes import shadow_maps
from support.rays import seen_points
from support.stage import assert_same_picture, unit

BOX_CENTRE, BOX_HALF = np.array([-0.9, 0.2, 0.5]), np.array([0.5, 0.4, 0.5])
BALL_CENTRE, BALL_RADIUS = np.array([0.9, -0.3, 0.9]), 0.6
LAMP = np.array([-2.0, -1.5, 3.5])
LIGHTS = {
    "sun": lambda place: DirectionalLight((0.8, 0.5, -1), shadows=True),
    "low sun": lambda place: DirectionalLight((1, 0.3, -0.3), shadows=True),
    "spot": lambda place: SpotLight(place(LAMP), place((0, 0, 0)), hotspot=80, falloff=90, shadows=True),
    "wide spot": lambda place: SpotLight(place(LAMP), place((0, 0, 0)), hotspot=150, falloff=160, shadows=True),
    "point": lambda place: PointLight(place(LAMP), shadows=True),
    "point between": lambda place: PointLight(place((0, 0.2, 1.4)), shadows=True),
}


class Yard:
    """A box and a floating ball on a floor, at any size and place."""

    def __init__(self, light="sun", scale=1.0, offset=(0, 0, 0), floor=None, mode=None, **lens):
        self.scale, self.offset = scale, np.array(offset, float)
        self.world = world = TWorld(ambient=0, lights=[LIGHTS[light](self.place)])
        group = world.add(position=offset, scale=scale)
        world.add(floor or primitives.plane(12, divisions=8), name="floor", parent=group, mode=mode)
        world.add(primitives.cube(2 * BOX_HALF), name="box", position=BOX_CENTRE, parent=group, mode=mode)
        ball = primitives.sphere(BALL_RADIUS, segments=96, rings=48)
        world.add(ball, name="ball", position=BALL_CENTRE, parent=group, mode=mode)
        self.camera = TCamera(self.place((3, -5, 4)), self.place((0.5, 0.3, 0.3)), fov=40, size=(200, 150), **lens)

    def place(self, point):
        return self.offset + np.multiply(point, self.scale)

    def to_light(self, points):
        """Return unit vectors to the light, and how far it is."""
        light = self.world.lights[0]
        if isinstance(light, DirectionalLight):
            return -unit(np.array(light.direction)) + 0 * points, np.inf
        rays = (light.position - self.offset) / self.scale - points
        return unit(rays), np.linalg.norm(rays, axis=-1)

    def blocked(self, points, grown):
        """Tell whether the box and the ball, grown by so much, lie between each point and the light."""
        rays, far = self.to_light(points)
        ends = (BOX_CENTRE + np.array([[-1], [1]]) * (BOX_HALF + grown) - points[..., None, :]) / rays[..., None, :]
        enters, leaves = ends.min(axis=-2).max(axis=-1), ends.max(axis=-2).min(axis=-1)
        along = ((BALL_CENTRE - points) * rays).sum(axis=-1)
        miss = np.linalg.norm(points + rays * along[..., None] - BALL_CENTRE, axis=-1)
        return (enters < leaves) & (leaves > 0) & (enters < far), (miss < BALL_RADIUS + grown) & (along > 0) & (
            along < far
        )

    def assert_true_to_rays(self, margin=0.025, **options):
        world, camera = self.world, self.camera
        shadowed, plain = (camera.render(world, shadows=each, **options) for each in (None, False))
        points = (seen_points(camera, plain.depth) - self.offset) / self.scale
        own = [plain.ids == world.find(name).id for name in ("box", "ball")]
        surely, maybe = (
            np.any([hit & ~itself for hit, itself in zip(self.blocked(points, grown), own, strict=True)], axis=0)
            for grown in (-margin, margin)
        )
        faces_light = (plain.normals * self.to_light(points)[0]).sum(axis=-1) > 0.06
        is_lit = faces_light & (plain.color[..., 0] > 12)
        assert (is_lit & surely).sum() > 300 and (is_lit & ~maybe).sum() > 3000
        assert shadowed.color[surely].max() <= 1, "light leaks"
        assert_allclose(shadowed.color[is_lit & ~maybe], plain.color[is_lit & ~maybe], atol=1, err_msg="acne")


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    ("scale", "offset"), [(1, (0, 0, 0)), (3e-7, (0, 0, 0)), (7e8, (0, 0, 0)), (1.3, (4.5e5, 5.4e6, 300))]
)
def test_each_light_casts_the_shadows_that_rays_give_at_any_scale_and_place(light, scale, offset):
    Yard(light, scale, offset).assert_true_to_rays()


@pytest.mark.parametrize("light", ["sun", "point"])
def test_shadows_hold_through_an_orthographic_lens_and_z_sorting(light):
    Yard(light, ortho_height=5).assert_true_to_rays()
    Yard(light, visibility="z_sort").assert_true_to_rays(margin=0.03)


def slab(side):
    cube = primitives.cube((side, side, 1))
    return cube.replace(points=cube.points - (0, 0, 0.5))


@pytest.mark.parametrize("light", ["sun", "spot", "point"])
@pytest.mark.parametrize("floor", [primitives.plane(1e5), slab(3e3)], ids=["sheet", "slab"])
def test_small_things_on_a_huge_floor_keep_their_shadows(light, floor):
    Yard(light, floor=floor).assert_true_to_rays()


def test_small_things_keep_their_shadows_when_another_lies_far_off():
    yard = Yard(floor=slab(3e3))
    yard.world.add(primitives.cube(1), position=(900, -700, 0.5))
    yard.assert_true_to_rays()


@pytest.mark.parametrize("light", ["sun", "point"])
@pytest.mark.parametrize("far", [40, 150, 2e4])
def test_a_coarser_map_leaves_no_halo_round_a_fine_one(light, far):
    yard = Yard(light)
    yard.world.add(primitives.cube(1), position=(far, far, 0.5))
    yard.assert_true_to_rays()


@pytest.mark.parametrize(("scale", "offset"), [(1, (0, 0, 0)), (3e-5, (0, 0, 0)), (1.3, (4.5e5, 5.4e6, 300))])
@pytest.mark.parametrize("lens", [{}, {"ortho_height": 5}], ids=["perspective", "orthographic"])
def test_a_close_up_in_a_town_has_fine_shadows(scale, offset, lens):
    yard, house = Yard("sun", scale, offset, **{name: scale * size for name, size in lens.items()}), primitives.cube(1)
    for x, y in np.ndindex(21, 21):
        if max(abs(x - 10), abs(y - 10)) > 0:
            yard.world.add(house, position=yard.place((40 * x - 400, 40 * y - 400, 1)), scale=2 * scale)
    yard.assert_true_to_rays(margin=0.08)  # about two pixels
    first = yard.camera.render(yard.world)
    yard.camera.replace().orbit(100).render(yard.world)
    assert_same_picture(yard.camera.render(yard.world), first)


def test_a_penumbra_has_no_seam_where_a_fine_map_ends():
    world = TWorld(ambient=0, lights=[DirectionalLight((0.3, 0.2, -1), shadows=True, softness=12)])
    world.add(primitives.cube((20, 20, 1)), position=(0, 0, -0.5))
    world.add(primitives.cube((1, 1, 0.1)), position=(-0.6, -0.4, 2))
    shades = TCamera((0, 0, 1), (0, 0, 0), ortho_height=3, near=0.1, size=(120, 120)).render(world).color[..., 0]
    profile = shades[50:70].mean(axis=0)
    # The penumbra is 2 × 2.1 × tan 12° = 0.9 wide, or 36 pixels.
    assert np.ptp(profile) > 200 and np.abs(np.diff(profile)).max() < 255 / 36 * 2.5
    assert 20 < np.count_nonzero((profile[60:] > 5) & (profile[60:] < profile.max() - 5)) < 45


def dense_ball(keep=slice(None), turned=False):
    ball = primitives.sphere(2, segments=128, rings=64)
    faces = ball.faces[np.argsort(ball.points[ball.faces, 2].sum(axis=1))][keep]
    return Mesh(ball.points, faces[:, ::-1] if turned else faces)


@pytest.mark.parametrize(
    "mesh", [dense_ball(), dense_ball(turned=True), dense_ball(slice(11000))], ids=["solid", "inside out", "bowl"]
)
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_large_one_sided_mesh_casts_as_a_two_sided_one_does(mesh, mirror):
    def shadow(two_sided):
        world = TWorld(ambient=0, lights=[DirectionalLight((0.3, 0.2, -1), shadows=True)])
        world.add(primitives.plane(20))
        world.add(mesh, position=(0, 0, 1), scale=(mirror, 1, 1), material=Material(two_sided=two_sided))
        return TCamera((0, 0, 1e-3), (0, 0, 0), ortho_height=6, near=1e-4, size=(90, 90)).render(world).color[..., 0]

    shades = shadow(two_sided=False)
    assert np.mean(shades == 0) > 0.1
    assert np.mean(shades != shadow(two_sided=True)) < 0.001


def test_small_things_keep_their_shadows_in_one_mesh_with_a_huge_floor():
    yard = Yard(floor=primitives.plane(2e3))
    apart = yard.camera.render(yard.world).color[..., 0]
    triangles = yard.world.triangles().reshape(-1, 3)
    merged = TWorld(ambient=0, lights=yard.world.lights)
    merged.add(Mesh(triangles, np.arange(len(triangles)).reshape(-1, 3)))
    assert np.mean(np.abs(yard.camera.render(merged).color[..., 0] - apart.astype(int)) > 60) < 0.002


LIT_MODES = ["flat", "gouraud", "gouraud_mapping", "gouraud_mapping_3d", "phong_mapping_3d", "pbr"]


@pytest.mark.parametrize("mode", [*LIT_MODES, "own at pixels", "own at corners", "own sum at the face"])
def test_every_lit_mode_has_shadows_at_each_pixel_even_on_two_large_faces(mode):
    shading_mode(name="own at pixels")(lambda pixel: pixel.sum_lights(lambda light: light.color * abs(light.facing)))
    shading_mode(name="own at corners")(lambda pixel: pixel.at_corners(lambda point: point.diffuse.g))
    shading_mode(name="own sum at the face")(
        lambda pixel: pixel.at_face(lambda point: point.sum_lights(lambda light: light.diffuse))
    )
    Yard(floor=primitives.plane(12), mode=mode).assert_true_to_rays()


@pytest.mark.parametrize("mode", ["phong", "gouraud"])
def test_a_shadow_takes_away_its_own_light_and_no_other(mode):
    yard = Yard(mode=mode)
    yard.world.ambient, yard.world.lights[0].color = 0.1, (0.6, 0, 0.3)
    yard.world.lights.append(DirectionalLight((0, 0, -1), color=(0, 0.5, 0.2)))
    column, row, _ = yard.camera.project((1.62, 0.15, 0)).astype(int)  # behind the ball's centre
    assert_allclose(yard.camera.render(yard.world).color[row, column], np.multiply((0.1, 0.6, 0.3), 255), atol=1)


@pytest.mark.parametrize("softness", [0, 6])
@pytest.mark.parametrize("direction", [(0.5, 0.6, -1), (1, 0.25, -0.4), (0.3, 1, -0.2)])
def test_a_lit_corner_of_a_room_does_not_shadow_itself(direction, softness):
    world = TWorld(ambient=0, lights=[DirectionalLight(direction, softness=softness)])
    for position, rotation in (((0, 0, -1), (0, 0, 0)), ((1, 0, 0), (0, 90, 0)), ((0, 1, 0), (90, 0, 0))):
        world.add(primitives.plane(), position=position, rotation=rotation)
    camera = TCamera((-1, -1.3, 0.4), (1, 1, -1), fov=25, size=(150, 150))
    assert_allclose(*(camera.render(world, shadows=each).color for each in (True, False)), atol=12)


def test_a_coarse_smooth_ball_has_no_steps_where_the_light_grazes_it():
    world = TWorld(ambient=0, lights=[DirectionalLight((1, 0.37, -0.45))])
    world.add(primitives.sphere(segments=12, rings=8))
    camera = TCamera((0.5, -4, 1), fov=32, size=(150, 150))
    assert_allclose(*(camera.render(world, shadows=each).color for each in (True, False)), atol=14)


def under_a_card(material, light=None, height=1.0, **fields):
    """Return the light on a floor from x = -2 to 2, under a card from -1 to 1 whose u runs along x."""
    world = TWorld(ambient=0, lights=[light or DirectionalLight((0, 0, -1), shadows=True)])
    world.add(primitives.plane(8), name="floor", attributes=fields.pop("floor", CASTS_NO_SHADOW))
    world.add(fields.pop("mesh", primitives.plane(2)), position=(0, 0, height), material=material, **fields)
    camera = TCamera((0, 0, 0.01), (0, 0, -1), ortho_height=0.2, size=(400, 20))
    return camera.render(world).color[..., 0].mean(axis=0) / 255


QUARTERS = [125, 175, 225, 275]  # the columns in the middle of each quarter of the card


@pytest.mark.parametrize("cutoff", [None, 0.5])
def test_a_cut_out_casts_its_shape(cutoff):
    image = np.full((1, 4, 4), 255)
    image[0, [1, 3], 3] = 0
    material = Material(texture=Texture(image, filter="nearest"), alpha_cutoff=cutoff)
    assert_allclose(under_a_card(material)[QUARTERS], [0, 1, 0, 1], atol=0.01)


def test_point_alphas_cut_a_shadow_at_the_cutoff():
    card = primitives.plane(2)
    card = card.replace(alphas=(card.points[:, 0] + 1) / 2)
    assert_allclose(under_a_card(Material(alpha_cutoff=0.75), mesh=card)[QUARTERS], [1, 1, 1, 0], atol=0.01)


@pytest.mark.parametrize(
    ("material", "left"),
    [
        (Material(opacity=0.5), 0.5),
        (Material(opacity=0.25), 0.75),
        (Material(opacity=0), 1),
        (Material(transmission=1), 0.75),
    ],
)
def test_what_is_see_through_casts_a_lighter_shadow(material, left):
    assert_allclose(under_a_card(material)[QUARTERS], left, atol=0.01)


def test_a_one_sided_face_casts_from_behind_too():
    assert under_a_card(Material(two_sided=False), rotation=(180, 0, 0))[QUARTERS].max() == 0


def test_attributes_and_flags_turn_shadows_off():
    assert under_a_card(Material(), attributes=CASTS_NO_SHADOW).min() == 1
    assert under_a_card(Material(), floor=TAKES_NO_SHADOW).min() == 1
    assert under_a_card(Material(), DirectionalLight((0, 0, -1))).min() == 1
    assert under_a_card(Material(), mode="wire").min() == 1


@pytest.mark.parametrize("height", [0.5, 1.2])
def test_a_penumbra_is_as_wide_as_the_light_and_the_gap_make_it(height):
    light = under_a_card(Material(), DirectionalLight((0, 0, -1), shadows=True, softness=6), height)[200:]
    # The share of a disc that lies beyond a straight edge.
    edge = np.clip(((np.arange(200) + 0.5) / 100 - 1) / (height * np.tan(np.radians(6))), -1, 1)
    assert_allclose(light, 0.5 + (np.arcsin(edge) + edge * np.sqrt(1 - edge**2)) / np.pi, atol=0.1)


def test_the_default_rig_casts_only_when_asked():
    yard = Yard()
    world = yard.world.replace(lights=[], default_lights=True)
    plain, shadowed = (yard.camera.render(world, shadows=each).color.astype(int) for each in (None, True))
    assert_array_equal(plain, yard.camera.render(world, shadows=False).color)
    assert (shadowed <= plain + 1).all() and (plain - shadowed > 60).mean() > 0.01


def test_maps_are_kept_while_only_the_camera_moves_and_never_go_stale(monkeypatch):
    drawn, depth_map = [], shadow_maps.depth_map
    monkeypatch.setattr(shadow_maps, "depth_map", lambda *given: drawn.append(1) or depth_map(*given))
    yard = Yard("spot")
    world, camera = yard.world, yard.camera
    camera.render(world)
    assert drawn
    drawn.clear()
    camera.orbit(70).render(world)
    assert not drawn
    for change in (
        lambda: world.translate_obj("ball", 0.3, 0, 0),
        lambda: setattr(world.lights[0], "position", (2, -1, 4)),
        lambda: setattr(world.find("box").material, "opacity", 0.5),
        lambda: world.remove("ball"),
    ):
        change()
        assert_same_picture(camera.render(world), camera.render(world.replace()))


@pytest.mark.parametrize("occlusion", [False, True])
def test_a_fixed_view_equals_a_full_render_as_a_shadow_moves(occlusion):
    yard = Yard()
    world, view = yard.world, TFixedView(yard.camera)
    world.ambient, world.find("ball").path = 0.3, TPath().key(0, position=(1, 0, 1)).key(9, position=(-3, -2, 3))
    for frame, shadows in ((0, None), (0, None), (4, None), (4, False), (5, False), (9, None)):
        options = {"shadows": shadows, "occlusion": occlusion, "antialias": 2}
        assert_same_picture(view.render(world, frame, **options), yard.camera.render(world, frame, **options))


def test_shadows_do_not_depend_on_the_threads():
    yard = Yard("point", mode="pbr")
    yard.world.lights[0].softness, yard.world.ambient, pictures = 5, 0.4, []
    try:
        for count in (1, 5):
            set_threads(count)
            pictures.append(yard.camera.render(yard.world.replace(), antialias=True, occlusion=True))
    finally:
        set_threads(None)
    assert_same_picture(*pictures)


@pytest.mark.parametrize("option", ["shadows", "occlusion"])
def test_a_wrong_option_is_refused(option):
    with pytest.raises(TypeError, match=f"{option} must be True or False"):
        TCamera().render(TWorld(), **{option: "yes"})
