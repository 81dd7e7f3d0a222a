"""Random input: the viewer never raises, and leaves the world as it was."""

import numpy as np
import pytest

from engine3d import (
    DirectionalLight,
    Edges,
    Environment,
    Ground,
    Label,
    Mesh,
    Section,
    TCamera,
    TWorld,
    primitives,
)
from engine3d_tools.viewer.captions import help_of, message_of, status_of
from engine3d_tools.viewer.controls import CONTROLS
from support.characters import puppet
from support.viewing import User

KEYS = sorted({key for control in CONTROLS for key in control.keys} - {"q", "escape", "p"})
SIZES = [(1, 1), (2, 90), (300, 3), (96, 64), (96, 64), (64, 80)]


def of_all_kinds():
    sky, sun = Environment(np.ones((4, 8, 3))), DirectionalLight((1, 0, -1), shadows=True)
    world = TWorld(environment=sky, background=sky, ground=Ground(-1), lights=[sun], edges=Edges())
    world.section = Section((0, 0, 0.5), (1, 1, 1))
    group = world.add(name="group", position=(1, 0, 0))
    world.add(primitives.cube(), name="cube", parent=group)
    world.add(primitives.cube(), name="cube", position=(0, 3, 0), mode="invisible")
    world.add(Mesh(np.random.default_rng(0).random((30, 3))), name="cloud\x1b[2J", parent=group)
    world.add(Label("note", position=(0, 0, 2)))
    world.cameras["front"] = TCamera((4, -9, 3), parent=group, distortion=(-0.2, 0.05, 0, 0))
    return world


def one_far_point():
    (world := TWorld(background=None)).add(Mesh([(4.5e5, 5.4e6, 300)]))
    return world


def act_at_random(user, random):
    """Do one thing, and then read all that a screen would."""
    viewer, place, choice = user.viewer, random.uniform(0.2, 0.8, 2), random.random()
    if choice < 0.6:
        if random.random() < 0.25:
            viewer.keys.press("shift")
        user.hold(str(random.choice(KEYS)), random.choice([0, 0.05]))
        viewer.keys.release_all()
    elif choice < 0.72:
        for _ in range(random.integers(1, 3)):
            user.click(place, after=0.1)
    elif choice < 0.82:
        viewer.pointer.press(*place, random.choice(["orbit", "orbit", "pan", "scrub"]))
        viewer.pointer.drag(*random.uniform(-1, 2, 2))
        if random.random() < 0.8:
            viewer.pointer.release(user.now)
    elif choice < 0.88:
        viewer.pointer.wheel(*place, random.choice([-30, -2, 0.3, 2, 30]))
    elif choice < 0.97:
        viewer.outline.click(random.integers(6), random.choice(["fold", "box", "label"]), random.random() < 0.7)
        viewer.touch()
    else:
        viewer.resize(SIZES[random.integers(len(SIZES))], random.choice([1, 0.5]))
    user.wait(0.4 * (random.random() < 0.1))
    viewer.outline.rows(5)
    assert all(text.isprintable() for text in (*status_of(viewer), message_of(viewer), *dict(help_of(viewer))))


def fields_of(world):
    records = world, *world.objects, *world.lights, *world.cameras.values()
    return [{field: getattr(record, field) for field in record._fields} for record in records]


@pytest.mark.parametrize(
    ("make", "seed"), [(TWorld, 0), (one_far_point, 1), (puppet, 2), *((of_all_kinds, seed) for seed in range(3))]
)
def test_no_input_raises_and_closing_takes_all_back(make, seed):
    world, random = make(), np.random.default_rng(seed)
    before, user = fields_of(world), User(world, size=(96, 64))
    for _ in range(150):
        act_at_random(user, random)
    user.tap("q")
    assert fields_of(world) == before
