"""Boxes and masks against renders of each id alone, and against pycocotools. test_bounds_checks.py runs them too."""

import json
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pycocotools import mask as coco

from engine3d import Effect, Material, Mesh, TCamera, TFixedView, TWorld, primitives
from engine3d.views.run_lengths import coco_rle
from support.rigs import random_character
from support.stage import assert_true_to_renders_alone, card, pixel_camera, unlit


def looks(random):
    holes = np.dstack([random.random((8, 8, 3)), random.choice([0, 0.3, 0.7, 1], (8, 8))])
    return [
        {},
        {"material": Material(two_sided=False), "scale": (-1, 1, 1)},
        {"material": Material(two_sided=True)},
        {"material": Material(texture=holes)},
        {"material": Material(texture=holes, alpha_cutoff=0.5)},
        {"material": Material(opacity=0.3)},
        {"material": Material(opacity=0)},
        {"material": Material(metallic=0, roughness=0, transmission=1)},
        {"mode": "wire", "material": Material(line_width=random.choice([1, 3.5]))},
        {"mode": "wire", "material": Material(opacity=0.6)},
        {"mode": "dots", "material": Material(line_width=random.choice([1, 4]))},
        {"cloud": True},
        {"cloud": True, "material": Material(point_size=random.choice([1, 6]), opacity=random.choice([1, 0.5]))},
    ]


def clutter(seed):
    """Objects of every kind that share ids and cut through each other, at an odd scale and far from the origin."""
    random, world = np.random.default_rng(seed), unlit()
    scale = 10 ** random.uniform(-3, 4)
    group = world.add(rotation=random.uniform(0, 360, 3), scale=scale, position=random.normal(size=3) * scale * 1e4)
    fine = primitives.torus(segments=160, sides=60)
    meshes = [
        primitives.cube(1.2),
        primitives.plane(9),
        primitives.sphere(segments=12, rings=6),
        primitives.torus(),
        fine,
    ]
    for fields in [{}, {}, *looks(random)]:
        place = {"position": random.normal((0, 4, 0), 1.3), "rotation": random.uniform(0, 360, 3), "parent": group}
        mesh = meshes[random.integers(4 if fields else 5)]
        world.add(
            Mesh(mesh.points) if fields.pop("cloud", False) else mesh,
            id=int(random.integers(1, 9)) ** 9,
            **place | fields,
        )
    camera = TCamera(
        (0, 0, 0),
        (0, 4, 0),
        parent=group,
        target_parent=group,
        fov=random.uniform(30, 80),
        near=random.choice([None, 3.3 * scale]),
        far=random.choice([None, 4.6 * scale]),
        size=[(150, 131), (64, 64), (193, 70), (5, 3)][seed % 4],
        **[{}, {"ortho_height": 6 * scale}, {"visibility": "z_sort"}, {"distortion": (-0.05, 0.02, 0.01, 0)}, {}][
            seed % 5
        ],
    )
    return world, camera.at(0)


@pytest.mark.parametrize("seed", range(40))
def test_whole_masks_are_the_ids_of_each_alone(seed):
    assert_true_to_renders_alone(*clutter(seed))


def test_a_skinned_mesh_is_masked_as_it_is_posed():
    world, _ = random_character(np.random.default_rng(1))
    camera = TCamera.framing(world, frames=[3], size=(120, 90))
    world.add(primitives.sphere(camera.distance / 20), position=np.add(camera.position, camera.target) / 2)
    assert_true_to_renders_alone(world, camera, 3)


def test_a_tile_with_thousands_of_clusters_is_masked_as_any_other():
    world, ball = unlit(), primitives.sphere(segments=300, rings=150)
    for step in range(3):
        world.add(ball, position=(0.7 * step, step, 0))
    assert_true_to_renders_alone(world, TCamera(size=(70, 60)))


def cards():
    world = unlit()
    world.add(card(10, 20, 90, 60, depth=12), id=7)
    world.add(card(70, 0, 130, 70, depth=8), id=2)  # runs off the right edge
    world.add(card(75, 30, 80, 33, depth=20), id=9)  # behind both
    world.add(card(200, 0, 210, 10), id=4)  # out of view
    return world, pixel_camera(100, 70)


@pytest.mark.parametrize("antialias", [1, 4])
def test_boxes_and_shares_are_those_of_the_geometry_within_the_picture(antialias):
    world, camera = cards()
    found = camera.render(world, antialias=antialias).instances
    assert [(id, each.box, each.whole_box, each.area, each.visible_share) for id, each in found.items()] == [
        (2, (70, 0, 30, 70), (70, 0, 30, 70), 2100, 1),
        (7, (10, 20, 60, 40), (10, 20, 80, 40), 2400, 0.75),
        (9, None, (75, 30, 5, 3), 0, 0),
    ]


def test_an_empty_picture_has_none():
    assert TCamera().render(TWorld()).instances == {}


def test_a_backdrop_hides_as_an_object_does():
    world, camera = unlit(backdrop=Effect("sphere", radius=3)), TCamera((0, -1, 0), size=(40, 30))
    ball = world.add(primitives.sphere(), position=(0, 9, 0))
    found = camera.render(world).instances[ball.id]
    assert found.area == 0
    world.backdrop = None
    assert_array_equal(found.whole_mask, camera.render(world).ids == ball.id)


def test_they_are_true_to_the_render_whatever_happens_to_the_world_and_the_ids():
    for _ in range(3):  # the first time, ids are drawn on demand; then with the colours
        world, camera = cards()
        picture = TFixedView(camera).render(world)
        picture.ids[:] = 7
        world.objects[0].position = (5, 5, 5)
        assert (picture.instances[7].box, picture.instances[2].area) == ((10, 20, 60, 40), 2100)
        assert (picture.ids == 7).all()


def test_a_pickled_picture_keeps_them():
    world, camera = cards()
    found = pickle.loads(pickle.dumps(camera.render(world))).instances[7]
    assert (found.visible_share, found.whole_mask.sum()) == (0.75, 3200)


def test_json_and_pycocotools_take_them():
    world, camera = clutter(0)
    for each in camera.render(world).instances.values():
        fields = each.box, each.whole_box, each.area, each.whole_area, each.visible_share, each.rle, each.whole_rle
        box, whole_box, area, whole_area, _, rle, whole_rle = json.loads(json.dumps(fields))
        theirs = coco.encode(np.asfortranarray(np.dstack([each.mask, each.whole_mask]), np.uint8))
        assert [rle, whole_rle] == [code | {"counts": code["counts"].decode()} for code in theirs]
        assert coco.area([rle, whole_rle]).tolist() == [area, whole_area]
        assert coco.toBbox([rle, whole_rle]).tolist() == [box or [0] * 4, whole_box]


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999, 1])
@pytest.mark.parametrize("box", [(0, 0, 300, 200), (0, 0, 1, 1), (299, 199, 1, 1), (40, 0, 7, 200), (3, 9, 250, 80)])
def test_run_lengths_are_spelled_as_pycocotools_spells_them(share, box):
    (left, top, width, height), mask = box, np.zeros((200, 300), np.uint8, order="F")
    mask[top : top + height, left : left + width] = crop = np.random.default_rng(0).random((height, width)) < share
    assert coco_rle(crop, left, top, (300, 200)) == {"size": [200, 300], "counts": coco.encode(mask)["counts"].decode()}


def test_thousands_of_ids_take_little_memory():
    world, cube = unlit(), primitives.cube(0.2)
    for place in np.random.default_rng(0).uniform(-3, 3, (3000, 3)):
        world.add(cube, position=place)
    picture = TCamera((9, -9, 5), size=(1280, 720)).render(world)
    tracemalloc.start()
    found, (_, peak) = picture.instances, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3000 * 1280 * 720 / 8 / 5  # a fifth of what a bit for each pixel would take
    assert_array_equal(
        [each.area for each in found.values()], np.bincount(picture.ids[picture.ids >= 0], minlength=3000)
    )
