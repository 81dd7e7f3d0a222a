"""Pictures of a model, with their depth, ids, normals and cameras."""

from dataclasses import dataclass
from pathlib import Path

from engine3d import TWorld
from engine3d.film.fingerprints import own_modes
from engine3d_formats import Report
from engine3d_tools.batch.images import spare_textures
from engine3d_tools.batch.jobs import Job
from engine3d_tools.batch.planning import Task
from engine3d_tools.stills.files import Album
from engine3d_tools.stills.sitting import Sitting

PICTURE_FORMATS = ("png", "jpg", "webp", "hdr", "exr")


@dataclass(frozen=True, kw_only=True)
class Rendering(Job):
    """Draws a model, as `engine3d.render` does."""

    sitting: Sitting
    album: Album
    progress: bool = False
    """Whether the path tracer shows its bar."""

    def files(self, output: Path) -> list[Path]:
        """Return the files that are written for one output."""
        return self.album.files(output)

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        return self.sitting, self.album, own_modes()

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        self.album.spare_strangers(task.output, task.named_by_user)
        loaded = world.replace()
        stills = self.sitting.stills(world, task.source, report.note, self.has_many, self.progress)
        spare_textures(self.files(task.output), report, loaded, world)
        self.album.write(task.output, stills, report.note)
