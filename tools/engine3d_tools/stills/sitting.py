"""The one way from a model to its pictures, for `engine3d.render`, the command and batches alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from engine3d import Picture, TWorld, checks
from engine3d_tools.staging import Look, cut_open, dress, focused, view_for
from engine3d_tools.staging.angles import Angles, ViewsLike, angles_of, views_round
from engine3d_tools.staging.studio import FROM_BELOW
from engine3d_tools.staging.view import Note, View
from engine3d_tools.stills.pictures import Still


@dataclass(frozen=True)
class Sitting:
    """All that decides a model's pictures. With no `angles`, there is the one that `look` asks for."""

    look: Look
    frame: float
    angles: tuple[Angles, ...]

    @classmethod
    def of(cls, look: Look, frame: float, views: ViewsLike | None) -> Self:
        """Check a user's options."""
        return cls(look, checks.named("frame", checks.number, frame), angles_of(views, look))

    def stills(
        self, world: TWorld, source: Path, note: Note, among_many: bool = False, progress: bool = True
    ) -> Iterator[Still]:
        """Stage the world from `source`, which changes it. Return its pictures, each drawn when it is asked for."""
        look, frames = self.look, [self.frame]
        look.apply(world, note, among_many)
        cut_open(world, look, frames, note)
        if self.angles:
            views = views_round(world, look, self.angles, frames, note)
        else:
            views = [view_for(world, look, frames, note)]
        # The light stays put, so that all views show one scene. It is set for one from above, if there is any.
        above = [view for view in views if view.camera.elevation > FROM_BELOW]
        dress(world, (above or views)[0], look, frames, source, steered=0 < len(above) < len(views))
        return self._drawn(world, views, note, progress)

    def _drawn(self, world: TWorld, views: list[View], note: Note, progress: bool) -> Iterator[Still]:
        blank = []
        for index, view in enumerate(views):
            picture = self._picture(world, view, progress)
            if not picture.alpha.any():
                blank.append(str(index))
            yield Still(picture, view.camera.at(self.frame))
        if len(blank) == len(views):
            note(f"nothing is in view at frame {self.frame:g}")
        elif blank:
            note(f"views that show nothing: {', '.join(blank)}")

    def _picture(self, world: TWorld, view: View, progress: bool) -> Picture:
        look, camera, frame = focused(self.look, world, view, [self.frame]), view.camera, self.frame
        if tracing := look.tracing:
            return camera.trace(world, frame, **vars(tracing), shadows=look.all_shadows, progress=progress)
        return camera.render(world, frame, antialias=look.antialias, shadows=look.all_shadows, occlusion=look.occludes)
