"""A film of a model."""

import builtins
from dataclasses import dataclass

from engine3d import TWorld
from engine3d.film.film import Film, Map, for_a_turn, frames_of, moves
from engine3d.film.fingerprints import own_modes
from engine3d.film.numbered import FRAME_FORMATS, numbered_in, spare_strangers
from engine3d.signatures import is_filmed
from engine3d_formats import Report
from engine3d_tools.batch.images import spare_textures
from engine3d_tools.batch.jobs import Job
from engine3d_tools.batch.planning import Task
from engine3d_tools.staging import Look, cut_open, dress, focused, turntable_view, view_for, with_own_camera

FILM_FORMATS = {"gif": ".gif", "webp": ".webp", "mp4": ".mp4", **dict.fromkeys(FRAME_FORMATS, "")}


@dataclass(frozen=True, kw_only=True)
class Filming(Job):
    """Films a model: through its first camera, unless `look` or `turntable` asks for another view."""

    look: Look
    first: float | None = None
    last: float | None = None
    fps: float | None = None
    """The world is sampled this often, so that it keeps its speed."""
    turntable: bool = False
    numbered: str | None = None
    """The format of the frames, if each model gets a folder of them."""
    resume: bool = False
    progress: bool = False
    map: Map = builtins.map

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        return self.look, self.first, self.last, self.fps, self.turntable, own_modes()

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        loaded, film, to = world.replace(), self._film(world, report), self.numbered or "png"
        if self.numbered:
            task.output.mkdir(exist_ok=True)  # its name may have a dot, and so look like a file's
        elif not task.named_by_user:
            spare_strangers([task.output])
        files = film.files(task.output, to)
        spare_textures([task.output, *filter(is_filmed, numbered_in(task.output, to))], report, loaded, world)
        film.save(task.output, to=to, resume=self.resume, progress=self.progress, map=self.map)
        if others := set(numbered_in(task.output, to)) - set(files):
            report.note(
                f"{task.output} also holds {len(others)} numbered {to.upper()}s that are no frames of this film"
            )

    def _film(self, world: TWorld, report: Report) -> Film:
        self.look.apply(world, report.note, self.has_many)
        look, turntable = self.look, self.turntable or not moves(world)
        if turntable and not self.turntable:
            report.note("nothing in it moves, so it goes on a turntable")
        frames = frames_of(world, self.first, self.last, world.fps / (self.fps or world.fps))
        cut_open(world, look, frames, report.note)
        if not turntable:
            look = with_own_camera(world, look, frames, report.note)
        view = (turntable_view if turntable else view_for)(world, look, frames, report.note)
        dress(world, view, look, frames, report.path)
        if turntable and self.first is None and self.last is None:
            frames = for_a_turn(world, frames, self.fps or world.fps)
        return Film(
            world,
            view.camera,
            frames=frames,
            turntable=turntable,
            fps=self.fps,
            antialias=look.antialias,
            shadows=look.all_shadows,
            occlusion=look.occludes,
            trace=focused(look, world, view, frames).trace,
        )
