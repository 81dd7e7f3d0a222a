"""Edges over shading."""

import numpy as np
import pytest

from engine3d import Material, Mesh, Morph, Rig, TCamera, TWorld, figures, primitives

CUBE = primitives.cube()
MIXED = np.where(np.arange(12)[:, None] % 3, CUBE.faces, CUBE.faces[:, ::-1])


def edged(mesh, **options):
    obj = (world := TWorld(background="white")).add(mesh)
    figures.add_edges(world, **options)
    return world, obj


@pytest.mark.parametrize(
    ("mesh", "angle", "count"),
    [
        (CUBE, 30, 12),
        (CUBE, 0, 12),
        (CUBE, None, 18),
        (CUBE, 91, 0),
        (Mesh(CUBE.points, MIXED), 30, 12),
        (Mesh(CUBE.points, [*CUBE.faces, *CUBE.faces[:, ::-1], (0, 0, 1)]), 30, 12),
        (Mesh(CUBE.points * 1e-3 + (500_000, 4_000_000, 0), CUBE.faces), 0, 12),
        (primitives.plane(divisions=3), 30, 12),
        (primitives.cylinder(segments=24), 30, 48),
        (primitives.cylinder(segments=24), 0, 72),
        (primitives.sphere(), 30, 0),
    ],
)
def test_borders_and_creases_are_found_by_position(mesh, angle, count):
    assert len(edged(mesh, angle=angle)[1].mesh.segments) == count


@pytest.mark.parametrize("elevation", [8, 30, 70])
def test_edges_show_unbroken_in_their_own_colour_and_hidden_ones_do_not(elevation):
    world, obj = edged(CUBE.replace(colors=np.tile((0, 0, 1), (24, 1))), color="red", line_width=2)
    obj.materials = [Material(roughness=0.5), obj.materials[1]]
    camera = TCamera.framing(world, azimuth=25, elevation=elevation, size=(300, 300))

    color = camera.render(world).color

    for ends in obj.mesh.points[obj.mesh.segments]:
        middle = ends.mean(axis=0)
        faces_the_eye = (middle * camera.position > 1).any()
        x, y, _ = camera.project(np.linspace(*ends, 50)[8:-8]).astype(int).T
        share = (color[y, x] == (255, 0, 0)).all(axis=1).mean()
        assert share == 1 if faces_the_eye else share < 0.3  # a hidden edge passes behind others


def test_edges_follow_a_rig_and_meshes_stay_shared():
    rig = Rig(morphs=[Morph(np.tile((0, 0, 2), (24, 1)))])
    world, mesh = TWorld(), CUBE.replace(rig=rig, colors=np.zeros((24, 3)))
    group = world.add()
    first, second, apart = world.add(mesh, parent=group, weights=1), world.add(mesh, parent=group), world.add(mesh)

    figures.add_edges(world, group)

    assert first.mesh is second.mesh and apart.mesh is mesh
    assert set(world.segments()[:12, :, 2].ravel()) == {1, 3}
