"""A film of a model."""

import builtins
from dataclasses import dataclass, replace

from engine3d import TWorld
from engine3d.film.film import Film, Map, for_a_turn, frames_of, moves
from engine3d.film.fingerprints import own_modes
from engine3d.film.numbered import numbered_in, spare_strangers
from engine3d.signatures import is_filmed
from engine3d_formats import Report
from engine3d_tools.batch.images import spare_textures
from engine3d_tools.batch.jobs import Job
from engine3d_tools.batch.planning import Task
from engine3d_tools.staging import Look, camera_for, dress, turntable_camera

FILM_FORMATS = {"gif": ".gif", "webp": ".webp", "mp4": ".mp4", "png": ""}

_TURNTABLE_ELEVATION = 25.0


@dataclass(frozen=True, kw_only=True)
class Filming(Job):
    """Films a model: through its first camera, unless `look` or `turntable` asks for another view."""

    look: Look
    first: float | None = None
    last: float | None = None
    fps: float | None = None
    """The world is sampled this often, so that it keeps its speed."""
    turntable: bool = False
    numbered: bool = False
    """Whether each model gets a folder of PNGs."""
    resume: bool = False
    progress: bool = False
    map: Map = builtins.map

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        return self.look, self.first, self.last, self.fps, self.turntable, own_modes()

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        loaded, film = world.replace(), self._film(world, report)
        if self.numbered:
            task.output.mkdir(exist_ok=True)  # its name may have a dot, and so look like a file's
        elif not task.named_by_user:
            spare_strangers([task.output])
        files = film.files(task.output)
        spare_textures([task.output, *filter(is_filmed, numbered_in(task.output))], report, loaded, world)
        film.save(task.output, resume=self.resume, progress=self.progress, map=self.map)
        if others := set(numbered_in(task.output)) - set(files):
            report.note(f"{task.output} also holds {len(others)} numbered PNGs that are no frames of this film")

    def _film(self, world: TWorld, report: Report) -> Film:
        look, turntable = self.look, self.turntable or not moves(world)
        if turntable and not self.turntable:
            report.note("nothing in it moves, so it goes on a turntable")
        if look.camera is None and not (turntable or look.aims):
            look = replace(look, camera=next(iter(world.cameras), None))
        if look.camera is None and turntable and look.elevation is None:
            look = replace(look, elevation=_TURNTABLE_ELEVATION)
        frames = frames_of(world, self.first, self.last, world.fps / (self.fps or world.fps))
        camera = (turntable_camera if turntable else camera_for)(world, look, frames)
        dress(world, camera, look, frames, report.path)
        if turntable and self.first is None and self.last is None:
            frames = for_a_turn(world, frames, self.fps or world.fps)
        return Film(
            world,
            camera,
            frames=frames,
            turntable=turntable,
            fps=self.fps,
            antialias=look.antialias,
            shadows=look.all_shadows,
            occlusion=look.occludes,
        )
