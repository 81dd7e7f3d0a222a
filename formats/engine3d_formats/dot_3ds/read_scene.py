"""A whole 3DS file, as a world."""

from dataclasses import replace

import numpy as np

from engine3d import Gradient, Light, PointLight, SpotLight, TCamera, TPath, TWorld
from engine3d.scene.background import Background
from engine3d_formats.dot_3ds.chunks import Chunk, open_root
from engine3d_formats.dot_3ds.conventions import FPS, LENS_TIMES_FOV, METRES_PER_INCH, other_roll, vertical_fov
from engine3d_formats.dot_3ds.layout import Id
from engine3d_formats.dot_3ds.read_colors import color_in, colors_in
from engine3d_formats.dot_3ds.read_materials import Palette
from engine3d_formats.dot_3ds.read_meshes import StoredMesh
from engine3d_formats.dot_3ds.read_nodes import Staging
from engine3d_formats.dot_3ds.shadows import read_shadows
from engine3d_formats.source import Source


@np.errstate(all="ignore")  # a file's numbers can be anything; what is not finite is refused where it is used
def read(source: Source) -> TWorld:
    """Read a 3DS file, posed and animated by its keyframer."""
    root = open_root(source)
    if len(scenes := root.all(Id.SCENE)) != 1:
        raise root.error(f"it holds {len(scenes) or 'no'} scenes, where there must be one")
    (scene,) = scenes
    source.check_limit("objects", len(scene.all(Id.OBJECT)))
    for holder in (root, scene, *scene.all(Id.OBJECT), *root.all(Id.KEYFRAMER)):
        holder.report_unread()

    palette = Palette(scene)
    parts = [(owner, chunk) for owner in scene.all(Id.OBJECT) for chunk in owner.children]
    staged = Staging(
        root,
        [StoredMesh(owner, chunk, palette) for owner, chunk in parts if chunk.id == Id.MESH],
        [_light(owner.value, chunk, scene) for owner, chunk in parts if chunk.id == Id.LIGHT],
        [_camera(owner.value, chunk) for owner, chunk in parts if chunk.id == Id.CAMERA],
    )
    source.check_limit("objects", len(staged.objects))
    source.check_limit("primitives", sum(len(obj.mesh.faces) for obj in staged.objects if obj.mesh))

    world = TWorld(lights=staged.lights or None, fps=FPS)
    for obj in staged.objects:
        world.add(obj)
    for index, camera in enumerate(staged.cameras):
        while camera.name in world.cameras:
            camera.name += f".{index}"
        world.cameras[camera.name] = _settled(camera)
    with scene.blamed():
        _read_surroundings(scene, world)
    if any(node.path for node in (*staged.objects, *staged.lights, *staged.cameras)):
        world.frames = _frames(root)
    with root.blamed():  # posing refuses nested scales that multiply to more than a number can hold
        root.mended("pivots measured from the middle of their mesh", _mend_pivots(world))
    return world


def _mend_pivots(world: TWorld) -> int:
    """Reassemble a model whose keyframer takes every mesh to be centred on its origin, though none was stored so.

    The sign is that each mesh is moved by exactly the place of its own middle. Returns how many were mended.
    """
    posed = zip(world.objects, world.pose().world_from_mesh, strict=True)
    placed = [(obj, obj.mesh, matrix) for obj, matrix in posed if obj.mesh and len(obj.mesh.points)]
    if sum(any(obj.pivot) for obj, _, _ in placed) < 2:
        return 0
    matrices = np.array([matrix for _, _, matrix in placed])
    if not np.allclose(matrices[:, :3, :3], np.eye(3), atol=1e-4):
        return 0
    boxes = np.array([mesh.bounds for _, mesh, _ in placed])
    middles, slack = boxes.mean(axis=1), 1e-4 * np.abs(boxes).max()
    if np.ptp(middles, axis=0).max() < 100 * slack or np.abs(matrices[:, :3, 3] - middles).max() > slack:
        return 0
    for (obj, _, _), middle in zip(placed, middles, strict=True):
        obj.pivot = middle + obj.pivot
    return len(placed)


def _light(name: str, chunk: Chunk, scene: Chunk) -> Light:
    with chunk.blamed():
        light = PointLight()
        holders = [chunk]
        if spot := chunk.first(Id.SPOT):
            hotspot, falloff = np.clip([spot.value.hotspot, spot.value.falloff], 0, 180)
            light = SpotLight(target=spot.value.target, hotspot=hotspot, falloff=falloff)
            holders.append(spot)  # exporters differ on which of the two holds a spot's switches
        light.name, light.position, light.color = name, chunk.value, color_in(chunk, light.color)
        for holder in holders:
            holder.report_unread()
            light.intensity = holder.get(Id.MULTIPLIER, light.intensity)
            light.visible &= not holder.has(Id.LIGHT_OFF)
            if holder.has(Id.ATTENUATE) and (end := holder.get(Id.OUTER_RANGE, 0.0)) > 0:
                light.fade = np.clip(holder.get(Id.INNER_RANGE, 0.0), 0, end), end
            if isinstance(light, SpotLight):
                read_shadows(light, holder, scene)
            else:
                light.shadows = holder.has(Id.SHADOWS)
        return light


def _camera(name: str, chunk: Chunk) -> TCamera:
    stored = chunk.value
    fov = vertical_fov(LENS_TIMES_FOV / stored.lens if stored.lens > 0 else 45)
    with chunk.blamed():
        return TCamera(stored.position, stored.target, roll=stored.roll, fov=float(fov), name=name)


def _settled(camera: TCamera) -> TCamera:
    """Finish a camera whose keys and parents are known: its roll depends on where it looks."""
    if camera.position == camera.target and not (camera.path or camera.anchors()):
        camera.target = np.add(camera.position, (0, max(1, abs(camera.position[1])), 0))
    camera.roll = float(other_roll(camera.roll, camera))
    if camera.path and (roll := camera.path.tracks.get("roll")):
        turned = replace(roll, values=other_roll(roll.values, camera))
        camera.path = TPath.from_tracks({**camera.path.tracks, "roll": turned})
    return camera


def _read_surroundings(scene: Chunk, world: TWorld) -> None:
    ambient = color_in(scene.first(Id.AMBIENT), world.ambient)
    if world.lights or any(ambient):  # an exporter that writes no lights means nothing by a black ambient one
        world.ambient = ambient
    world.background = _background(scene) or world.background
    if 0 < (inches := scene.get(Id.MASTER_SCALE, 1.0)) < np.inf and inches != 1:  # most exporters always write 1
        world.unit = inches * METRES_PER_INCH
    if world.lights and any(ambient):
        materials = scene.all(Id.MATERIAL)
        own = [
            colors_in(each.first(Id.AMBIENT_COLOR)) not in ([], colors_in(each.first(Id.DIFFUSE))) for each in materials
        ]
        scene.skipped("ambient colours of materials", sum(own))
    scene.skipped("fog", len(scene.all(Id.USE_FOG, Id.USE_LAYER_FOG, Id.USE_DISTANCE_CUE)))


def _background(scene: Chunk) -> Background:
    if scene.has(Id.USE_BITMAP) and (name := scene.get(Id.BITMAP)):
        return scene.source.texture(name, short_names=True)
    if scene.has(Id.USE_GRADIENT) and len(colors := colors_in(scene.first(Id.GRADIENT))) >= 3:
        return Gradient(colors[0], colors[2], middle=colors[1], midpoint=np.clip(scene.get(Id.GRADIENT), 0, 1))
    return color_in(scene.first(Id.SOLID), (0, 0, 0)) if scene.has(Id.USE_SOLID) else None


def _frames(root: Chunk) -> tuple[int, int] | None:
    for keyframer in root.all(Id.KEYFRAMER):
        first, last = keyframer.get(Id.SEGMENT, (0, 0))
        if first < last:
            return first, last
        if (header := keyframer.get(Id.KEYFRAMER_HEADER)) and header.length > 0:
            return 0, header.length
    return None
