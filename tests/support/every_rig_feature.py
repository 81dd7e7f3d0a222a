"""A world with every field of rigs, skins and clips. tests/formats/data/rigs.3dt holds it, so it must not change."""

import numpy as np

from engine3d import Mesh, Morph, Rig, Skin, T3DObject, TPath, TWorld
from engine3d.animation.track import CUBIC, Track

POINTS = np.array([(x, y, 0) for x in (0, 1, 2) for y in (0, 0.5)])
FACES = [(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)]
QUARTER_TURN = (0.5, 0.5, 0.5, 0.5)


def world_with_every_rig_feature():
    share, up = POINTS[:, :1] / 2, np.tile((0, 0, 1), (6, 1))
    wide = Morph(POINTS * (0, 1, 0), name="wide")
    morphs = [wide, Morph(share * up, share * (-1, 0, 0), share * up, name="raised"), Morph(up), Morph(-POINTS / 4)]
    rig = Rig(np.hstack([1 - share, share]), np.tile((0, 2), (6, 1)), morphs=morphs)
    strip = Mesh(POINTS, FACES, up, tangents=np.tile((1, 0, 0, 1), (6, 1)), rig=rig, name="strip")

    world = TWorld(fps=24)
    arm = world.add(strip, name="arm", weights=(0.5, 0.25))
    shoulder = world.add(name="shoulder", parent=arm)  # it hangs from what it skins
    elbow = world.add(name="elbow", parent=shoulder, position=(1, 0, 0))
    outsider = T3DObject(name="outsider", position=(0, 0, 3))
    binds = np.tile(np.eye(4), (3, 1, 1))
    binds[2, 0, 3] = -1
    arm.skin = Skin([shoulder, outsider, elbow], binds)
    world.add(strip.replace(points=POINTS + (0, 1, 0), normals=None), name="sleeve", skin=arm.skin)  # noqa: RUF005
    leaf = world.add(Mesh(POINTS, FACES, rig=Rig(morphs=[wide])), name="leaf", position=(0, -2, 1))
    outsider.skin = Skin([T3DObject(name="far joint")], [np.eye(4)])

    slopes = np.arange(16).reshape(2, 2, 4) / 64
    flex = Track([0, 8], [(0, 0, 0, 0), (1, 2, 0.5, -1)], None, [CUBIC] * 2, slopes=slopes, is_rotation=False)
    bend = TPath().key(0, rotation=(1, 0, 0, 0)).key(10, rotation=QUARTER_TURN)
    world.clips = {
        "rest": {},
        "wave": {elbow: bend, arm: TPath.from_tracks({"weights": flex})},
        "shrug": {shoulder: bend, leaf: TPath().key(0, weights=0).key(5, weights=1), T3DObject(name="extra"): bend},
    }
    world.play("wave", loop="repeat", delay=2)
    return world
