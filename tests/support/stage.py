"""Small scenes whose pictures can be worked out by hand, and a way to run code in a process of its own."""

import itertools
import os
import subprocess
import sys
import textwrap

import numpy as np
from numpy.testing import assert_array_equal

from engine3d import Material, Mesh, TCamera, TWorld, primitives

STAGES = [(1, (0, 0, 0)), (3e-4, (0, 0, 0)), (7e3, (0, 0, 0)), (1, (5e5, 5.4e6, 100))]


def unlit(**fields):
    """Return a world in which every surface shows just its own colour."""
    return TWorld(**{"ambient": 1, "lights": []} | fields)


def pixel_camera(width, height, **fields):
    """Return an orthographic camera that draws the point (x, depth, -y) at the picture position (x, y)."""
    x, z = width / 2, -height / 2
    return TCamera((x, 0, z), (x, 1, z), ortho_height=height, size=(width, height), **fields)


def on_screen(corners, depth=10.0):
    """Return the points that a `pixel_camera` draws at (..., 2) positions."""
    x, y = np.moveaxis(np.asarray(corners, float), -1, 0)
    return np.stack([x, np.broadcast_to(depth, x.shape), -y], axis=-1)


def card(left, top, right, bottom, depth=10.0, **fields):
    """Return a rectangle that faces a `pixel_camera`. `depth` may be one for each corner, from the bottom left."""
    points = on_screen([(left, bottom), (right, bottom), (right, top), (left, top)], depth)
    return Mesh(points, [(0, 1, 2), (0, 2, 3)], **{"uvs": [(0, 0), (1, 0), (1, 1), (0, 1)]} | fields)


def soup(triangles):
    """Return a mesh of (n, 3, 3) separate triangles."""
    points = np.reshape(triangles, (-1, 3))
    return Mesh(points, np.arange(len(points)).reshape(-1, 3))


def unit(vectors):
    """Scale (..., 3) vectors to length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def still_life(scale=1.0, offset=(0, 0, 0)):
    """Return a world with something of everything in it, and a camera that shows it."""
    world, checks = TWorld(background="navy"), np.indices((8, 8)).sum(axis=0) % 2 * 200 + 55
    group = world.add(name="group", position=offset, scale=scale)
    for name, mesh, position, material in (
        ("floor", primitives.plane(6), (0, 0, -1), Material(texture=checks)),
        ("ring", primitives.torus(), (-1.5, 0, 0), Material("orange", specular=0.5)),
        ("box", primitives.cube(1.5), (1.5, 0.5, 0), Material("teal", two_sided=False, mode="flat")),
        ("glass", primitives.sphere(0.8), (0.5, -1.5, 0), Material("pink", opacity=0.5)),
        ("cage", primitives.cube(1), (0, 2, 0.5), Material("lime", mode="wire")),
    ):
        world.add(mesh, name=name, position=position, material=material, parent=group)
    return world, TCamera(np.add(offset, np.multiply((3, -6, 4), scale)), offset, size=(150, 100))


def assert_same_picture(first, second):
    """Check that two pictures are equal in all five of their arrays."""
    for name in ("color", "alpha", "depth", "ids", "normals"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), err_msg=name)


def _box_of(mask):
    rows, columns = np.nonzero(mask)
    return (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if mask.any() else None


def assert_true_to_renders_alone(world, camera, frame=0):
    """Check a picture's instances against the ids of renders in which all other ids are hidden."""
    picture = camera.render(world, frame)
    for id in {obj.id for obj in world.objects}:
        for obj in world.objects:
            obj.hidden = obj.id != id and obj.mesh is not None
        whole, seen = camera.render(world, frame).ids == id, picture.ids == id
        assert (id in picture.instances) == whole.any()
        if each := picture.instances.get(id):
            assert_array_equal(each.whole_mask, whole)
            assert_array_equal(each.mask, seen)
            assert (each.box, each.whole_box) == (_box_of(seen), _box_of(whole))
            assert (each.area, each.whole_area, each.visible_share) == (
                seen.sum(),
                whole.sum(),
                seen.sum() / whole.sum(),
            )


def start_python(code, folder, **environment):
    """Start a script in `folder`. A variable that is None is taken out of its environment."""
    variables = {name: str(value) for name, value in (os.environ | environment).items() if value is not None}
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.Popen(
        command, cwd=folder, env=variables, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def output_of(process):
    """Wait for a script to succeed, and return what it printed."""
    with process:
        try:
            output, errors = process.communicate(timeout=600)
        finally:
            process.kill()
    assert process.returncode == 0, output + errors
    return output.strip()


def srgb(light):
    """Return linear light as levels from 0 to 255, by the formula of the sRGB standard."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def light_in(levels):
    """Return the linear light that levels from 0 to 255 stand for."""
    values = np.asarray(levels) / 255
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def tilted_stage(scale=1, offset=(0, 0, 0)):
    """Return a world and a tilted group in it."""
    world = unlit()
    return world, world.add(rotation=(23, -31, 47), scale=scale, position=offset)


def views_of(group, elevations=(90, 40, 12, 3), **fields):
    """Yield cameras round a group's own Z axis, in perspective and orthographic."""
    matrix, scale = group.world_matrix(), group.scale[0]
    for index, (elevation, height) in enumerate(itertools.product(elevations, (None, 4 * scale))):
        eye = TCamera().orbit(17 + 71 * index, elevation, distance=5).position
        yield TCamera((matrix @ (*eye, 1))[:3], group.position, size=(150, 110), ortho_height=height, **fields)


def assert_shows_whole(world, group, thing, antialias=1, **views):
    """Check that lime `thing` covers the same samples with the rest of the world as it does alone."""
    alone = unlit()
    alone.add(thing.replace())
    for camera in views_of(group, **views):
        expected = camera.render(alone, antialias=antialias).color[..., 1]
        assert expected.any()
        assert_array_equal(camera.render(world, antialias=antialias).color[..., 1], expected)
