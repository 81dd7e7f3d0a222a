"""The words laid over the picture. All of them are safe to print, whatever a file calls its objects."""

from functools import lru_cache

from engine3d.scene.posing import Hierarchy
from engine3d_formats.report import printable
from engine3d_tools.viewer.controls import CONTROLS, MOUSE_HELP
from engine3d_tools.viewer.inspection.lengths import length_text
from engine3d_tools.viewer.marks.grid import spacing_for
from engine3d_tools.viewer.navigator import drawable
from engine3d_tools.viewer.state import Viewer

_LONGEST_NAME, _LONGEST_MESSAGE = 40, 600


def status_of(viewer: Viewer) -> list[str]:
    """Return the parts of the status line, the most useful first."""
    playback, navigator = viewer.playback, viewer.navigator
    playlist, switches, hidden = viewer.files.playlist, viewer.inspection.switches, viewer.inspection.parts.hidden_count
    camera, title = navigator.posed(), viewer.exhibit.title[:_LONGEST_NAME]
    position = f"frame {playback.frame:.0f}/{playback.last:g}" if playback.animated else ""
    parts = [
        "h: help" if "h" in viewer.controls else "",
        f"{playlist.place + 1}/{len(playlist.files)} {title}" if len(playlist.files) > 1 else "",
        viewer.tracer.status if viewer.tracer else "",
        f"{hidden:,} hidden" if hidden else "",
        f"up {switches.up}" if switches.up != "z" else "",
        f"grid {length_text(cell := spacing_for(camera), viewer.world.unit, cell / 1000)}" if switches.grid else "",
        "" if drawable(camera) is camera else "too wide for the lens's distortion",
        "flight" if navigator.flying else "",
        viewer.modes.name or "",
        "z-sort" if viewer.z_sort else "",
        f"camera {navigator.camera_name}" if navigator.camera_name in viewer.world.cameras else "",
        "" if viewer.clips.name is None else f"clip {viewer.clips.name[:_LONGEST_NAME]}",
        position,
        "paused" if playback.runs and not playback.playing else "",
        f"{viewer.fps:.0f} fps",
        *_counts(viewer.world.pose(viewer.frame).hierarchy),
    ]
    return [printable(part) for part in parts if part]


def message_of(viewer: Viewer) -> str:
    """Return the viewer's message, which a callback may have set."""
    return printable(str(viewer.message)[:_LONGEST_MESSAGE])


def help_of(viewer: Viewer) -> list[tuple[str, str]]:
    """Return (keys, what they do): a callback's own keys, the mouse, then what is left of the viewer's keys."""
    controls = viewer.controls
    built_in = [(" ".join(key for key in each.keys if controls.get(key) is each), each.summary) for each in CONTROLS]
    rows = [*viewer.exhibit.keys.items(), *MOUSE_HELP.items(), *built_in]
    return [(printable(keys), printable(summary)) for keys, summary in rows if keys]


@lru_cache(maxsize=1)
def _counts(hierarchy: Hierarchy) -> list[str]:
    meshes = [obj.mesh for obj in hierarchy.objects if obj.mesh is not None and not obj.hidden]
    counts = {
        "object": len(meshes),
        "face": sum(len(mesh.faces) for mesh in meshes),
        "point": sum(len(mesh.points) for mesh in meshes if mesh.is_cloud),
        "line": sum(len(mesh.segments) for mesh in meshes),
    }
    return [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
