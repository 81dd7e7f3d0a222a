"""Pictures in steps, and drafts. test_bounds_checks.py also runs these with checks on."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import DirectionalLight, Ground, Material, Mesh, Section, TCamera, TWorld, primitives
from engine3d.pipeline.draft import Draft
from engine3d.pipeline.passes import shadow_maps
from engine3d.pipeline.steps import finished
from engine3d.views.stepwise import render_in_steps
from support.stage import STAGES, assert_same_picture, card, on_screen, pixel_camera, still_life, unlit

SPARSE, ROUGH = Draft(sparse_shading=True), Draft(sparse_shading=True, rough=True)


def drafted(camera, world, draft):
    return finished(render_in_steps(camera, world, 0, samples=1, shadows=None, occlusion=False, draft=draft))


def ball_in_the_sun(scale=1.0, offset=(0, 0, 0), background="white"):
    """The sun is overhead, so the shadow is a disc of radius 1 round the offset."""
    sun = DirectionalLight((0, 0, -1), shadows=True)
    world = TWorld(lights=[sun], ground=Ground(offset[2], opacity=0.5), background=background)
    world.add(primitives.sphere(), position=np.add(offset, (0, 0, 4 * scale)), scale=scale)
    return world, TCamera(np.add(offset, np.multiply((3, -4, 4), scale)), offset, fov=30, size=(403, 301))


@pytest.mark.parametrize("shadows", [False, True])
@pytest.mark.parametrize("samples", [1, 4])
def test_steps_make_the_very_picture_of_render(shadows, samples):
    world, camera = still_life()
    camera.size, world.ground = (331, 217), Ground(-1.5)
    world.find("ring").material = Material(transmission=float(shadows), roughness=0.1)
    steps = render_in_steps(camera, world, 0, samples=samples, shadows=shadows, occlusion=shadows)
    next(steps)
    camera.replace().orbit(77).render(world, shadows=shadows)  # other pictures may come between
    assert_same_picture(finished(steps), camera.render(world, antialias=samples, shadows=shadows, occlusion=shadows))


def test_neither_edits_between_steps_nor_drafts_nor_a_picture_given_up_change_a_picture():
    def scene():
        world, camera = still_life()
        world.ground, world.find("ring").material = Ground(-1.5), Material(transmission=1)
        world.add(primitives.sphere(0.3, segments=120, rings=60), material=Material(two_sided=True), position=(0, 0, 1))
        return world, camera

    def edit(world, count):
        world.find("ring").position, world.find("ring").material.color = (count / 50, 0, 0), (1, count % 2, 0)
        world.ground.height, world.section = -2 - count / 50, Section((0, 0, 1), (0, 0, 1))

    (world, camera), (twin, _), light = scene(), scene(), {"shadows": True, "occlusion": True}
    steps, count = render_in_steps(camera, world, 0, samples=4, **light), 0
    with pytest.raises(StopIteration) as end:
        while not next(steps):
            edit(world, count := count + 1)
            for draft in (ROUGH, SPARSE, Draft()):
                view = camera.replace(fov=5, size=(700, 700))
                finished(render_in_steps(view, world, 0, samples=1, shadows=True, occlusion=False, draft=draft))
            next(render_in_steps(camera.replace(fov=9), world, 0, samples=4, **light))
    assert_same_picture(end.value.value, camera.render(twin, antialias=4, **light))
    edit(twin, count)
    assert_same_picture(camera.render(world, **light), camera.render(twin, **light))


@pytest.mark.parametrize("change", ["moved", "hidden", "cut"])
@pytest.mark.parametrize("draft", [Draft(), ROUGH])
def test_a_draft_has_no_shadow_of_what_is_gone(change, draft):
    world, camera = ball_in_the_sun()
    assert camera.render(world).color[150, 200, 0] < 140
    world.objects[0].position, world.objects[0].hidden = (3 * (change == "moved"), 0, 4), change == "hidden"
    world.section = Section((-0.5, 0, 0), (1, 0, 0)) if change == "cut" else None
    assert (drafted(camera, world, draft).color[150, 200] == 255).all()


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (65, 66), (131, 77)])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_sparse_shading_gives_a_ramp_of_colour_exactly(size, opacity):
    (width, height), world = size, unlit(background="black")
    corners = [(0, 1, 0.5), (1, 1, 0.5), (1, 0, 0.5), (0, 0, 0.5)]
    world.add(card(0, 0, width, height, (10, 30, 35, 15), colors=corners), material=Material(opacity=opacity))
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    expected = np.dstack([x, y, np.full_like(x, 0.5)]) * 255 * opacity
    assert_allclose(drafted(pixel_camera(*size), world, SPARSE).color, expected, atol=1.5)


def test_sparse_shading_fills_in_three_pixels_of_four():
    world, colors = unlit(), np.random.default_rng(0).random((32 * 32, 3))
    x, y = np.meshgrid(range(32), range(32))
    corners = np.column_stack([x.ravel(), y.ravel()])[:, None] + [(0, 0), (0, 1), (1, 1), (1, 0)]
    faces = 4 * np.arange(32 * 32)[:, None, None] + [(0, 1, 2), (0, 2, 3)]
    world.add(Mesh(on_screen(corners).reshape(-1, 3), faces.reshape(-1, 3), colors=colors.repeat(4, axis=0)))
    seen, own = drafted(pixel_camera(32, 32), world, SPARSE).color[:31, :31], colors.reshape(32, 32, 3)[::2, ::2] * 255
    assert_allclose(seen[::2, ::2], own, atol=1)
    assert_allclose(seen[1::2, ::2], (own[1:] + own[:-1]) / 2, atol=1)
    assert_allclose(seen[::2, 1::2], (own[:, 1:] + own[:, :-1]) / 2, atol=1)


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize("draft", [SPARSE, ROUGH])
def test_outlines_lines_and_decals_stay_sharp(scale, offset, draft):
    world = unlit(background="white")
    group = world.add(position=offset, scale=scale)
    for mesh, color, position in (
        (primitives.plane(4), "red", (0, 0, 0)),
        (primitives.plane(1), "blue", (1, -1, 0.001)),
        (primitives.grid(3, divisions=5), "black", (0, 0, 0.01)),
        (primitives.torus(segments=120, sides=50), "lime", (0, 0, 0.6)),
    ):
        world.add(mesh, material=Material(color), position=position, parent=group)
    camera = TCamera(np.add(offset, np.multiply((3, -5, 4), scale)), offset, size=(203, 131))
    assert_same_picture(drafted(camera, world, draft), camera.render(world))


def test_a_step_in_depth_within_one_mesh_stays_sharp():
    near, far = card(0, 0, 21, 40, 10, colors=[(1, 0, 0)] * 4), card(0, 0, 40, 40, 13, colors=[(0, 0, 1)] * 4)
    both = [np.vstack(pair) for pair in ((near.points, far.points), (near.faces, far.faces + 4))]
    (world := unlit()).add(Mesh(*both, colors=np.vstack([near.colors, far.colors])))
    colors = drafted(pixel_camera(40, 40), world, SPARSE).color
    assert (colors[:, :21] == (255, 0, 0)).all() and (colors[:, 21:] == (0, 0, 255)).all()


def test_sparse_shading_keeps_the_maps_of_a_physical_material():
    world, (across, down) = TWorld(), np.indices((64, 64)) * (2 * np.pi / 64)
    waves = np.dstack([np.sin(across), np.cos(down), 0 * down]) * 0.3 + 0.5
    world.add(primitives.torus(), material=Material(texture=waves, roughness=0.8))
    camera = TCamera((1, -2, 2), size=(260, 190))
    assert np.abs(drafted(camera, world, SPARSE).color - camera.render(world).color.astype(int)).mean() < 0.5


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize("background", ["white", None])
def test_a_coarse_ground_has_its_shadow_in_the_right_place(scale, offset, background):
    world, camera = ball_in_the_sun(scale, offset, background)
    camera.render(world)
    picture = drafted(camera, world, ROUGH)
    shade = picture.alpha / 255 if background is None else 1 - picture.color[..., 0] / 255
    turn = np.linspace(0, 2 * np.pi, 40)
    for radius, expected in ((0, 0.5), (0.9, 0.5), (1, 0.25), (1.1, 0)):
        ring = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]) * radius * scale + offset
        x, y = camera.project(ring)[:, :2].astype(int).T
        for half in (slice(0, 20), slice(10, 30)):
            assert shade[y, x][half].mean() == pytest.approx(expected, abs=0.08 if radius == 1 else 0.01)


def test_drafts_draw_no_shadow_map_for_a_new_view_or_size_and_rough_ones_none_at_all(monkeypatch):
    (world, camera), drawn, depth_map = ball_in_the_sun(), [], shadow_maps.depth_map
    camera.replace(size=(900, 700)).render(world)
    monkeypatch.setattr(shadow_maps, "depth_map", lambda *arguments: drawn.append(1) or depth_map(*arguments))
    for view in (camera, camera.replace(fov=1), camera.replace(size=(50, 40))):
        assert drafted(view, world, Draft()).color[view.size[1] // 2, view.size[0] // 2, 0] < 140
    world.lights[0].direction = (0.01, 0, -1)
    assert (drafted(camera, world, ROUGH).color[150, 200] == 255).all() and not drawn
    assert drafted(camera, world, SPARSE).color[150, 200, 0] < 140 and drawn


@pytest.mark.parametrize("view", [{"position": (0.1, 0.2, 0)}, {"near": 3}, {"near": 3, "ortho_height": 1}])
def test_a_rough_draft_keeps_the_inside_of_a_solid_that_the_camera_sees_into(view):
    (world := unlit()).add(primitives.sphere(segments=120, rings=60))
    camera = TCamera((0, -3, 0), fov=10, size=(30, 20)).replace(**view)
    assert drafted(camera, world, ROUGH).alpha.all()
