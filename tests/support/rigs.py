"""Small characters, and where their points must be by the formulas, worked out one point at a time."""

import numpy as np

from engine3d import Mesh, Morph, Rig, Skin, TPath, TWorld, primitives


def bar(**fields):
    """Return a world with a strip from x = 0 to 2, which bends at an elbow at x = 1."""
    points = np.array([(x, y, 0) for x in (0, 1, 2) for y in (0, 1)], float)
    share = points[:, :1] / 2
    rig = Rig(np.hstack([1 - share, share]), morphs=[Morph(points * (0, 1, 0), name="wide")])
    world = TWorld(**fields)
    shoulder = world.add(name="shoulder")
    elbow = world.add(name="elbow", parent=shoulder, position=(1, 0, 0))
    mesh = Mesh(points, [(0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3)], rig=rig)
    world.add(mesh, name="bar", skin=Skin([shoulder, elbow]))
    return world


def random_character(random, mesh=None, joint_count=5, morph_count=3, size=1.0, centre=(0, 0, 0), **fields):
    """Return a world with a mesh that is smoothly bound to a random tree of moving joints, and its object."""
    mesh = primitives.torus() if mesh is None else mesh
    world, joints, unit_points = TWorld(), [], mesh.points.astype(float)
    root = world.add(name="root", position=centre, scale=size)
    for _ in range(joint_count):
        parent = joints[random.integers(len(joints))] if joints else root
        joints.append(world.add(parent=parent, position=random.normal(0, 0.3, 3), rotation=random.uniform(-90, 90, 3)))
    weights = np.sin(unit_points @ random.normal(size=(3, joint_count))).clip(0) ** 2 + np.eye(joint_count)[0] / 10
    waves = [0.1 * size * np.sin(unit_points @ random.normal(0, 2, (3, 3))) for _ in range(morph_count)]
    rig = Rig(weights, morphs=map(Morph, waves))
    mesh = mesh.replace(points=unit_points * size + centre, normals=mesh.normals, tangents=mesh.tangents, rig=rig)
    obj = world.add(mesh, name="body", skin=Skin(joints), **fields)
    for joint in joints:
        joint.path = TPath().key(0, rotation=joint.rotation, scale=1)
        joint.path.key(10, rotation=joint.angles + random.uniform(-25, 25, 3), scale=random.uniform(0.8, 1.2, 3))
    if morph_count:
        obj.path = TPath().key(0, weights=[0] * morph_count).key(10, weights=random.uniform(-1, 2, morph_count))
    return world, obj


def points_by_formula(obj, frame):
    """Return a skinned object's points in the world, as glTF's specification defines them."""
    rig, weights = obj.mesh.rig, obj.keyed(frame).get("weights", obj.weights)
    matrices = [
        joint.world_matrix(frame) @ bind for joint, bind in zip(obj.skin.joints, obj.skin.inverse_binds, strict=True)
    ]
    posed = []
    for index, point in enumerate(obj.mesh.points.astype(float)):
        point = point + sum(
            weight * morph.points[index].astype(float) for weight, morph in zip(weights, rig.morphs, strict=False)
        )
        places = [(matrices[joint] @ (*point, 1))[:3] for joint in rig.joints[index]]
        posed.append(np.average(places, axis=0, weights=rig.joint_weights[index].astype(float)))
    return np.array(posed)


def baked(world, frame):
    """Return a world of plain, still meshes that stand as those of `world` do."""
    still = TWorld()
    for obj, mesh, matrix in world.placed(frame):
        scale = np.diag(matrix)[:3] if obj.skin else None
        fields = {"position": matrix[:3, 3], "scale": scale} if obj.skin else {"parent": obj}
        still.add(mesh, materials=obj.materials, mode=obj.mode, attributes=obj.attributes, id=obj.id, **fields)
    still.lights, still.default_lights, still.ground = world.lights, world.default_lights, world.ground
    return still
