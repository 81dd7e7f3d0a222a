"""Showing another file in a viewer, or the same one anew."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine3d_tools.failures import cause_of
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.playlist import UNREADABLE, Opener, Playlist, Watch, models_among

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer


class Files:
    """A file that cannot be read is named in the viewer's message, and the world stays."""

    def __init__(self, viewer: Viewer, opener: Opener, playlist: Playlist | None) -> None:
        self._viewer, self._opener, self.playlist = viewer, opener, playlist or Playlist([], opener)
        self.watch = Watch(viewer.exhibit)

    def open(self, *paths: Path) -> None:
        """Show other files or folders instead."""
        notes: list[str] = []
        self._turn_to(Playlist(models_among(paths, notes.append), self._opener), 0, 1, notes)

    def step(self, direction: int) -> None:
        """Show the next file that can be read, or with -1 the one before."""
        self._turn_to(self.playlist, self.playlist.place + direction, direction, [])

    def follow(self, now: float) -> None:
        """Reload the file if it has changed."""
        if (reread := self._viewer.exhibit.reread) and self.watch.has_changed(now):
            self._reload(reread)
            self._viewer.touch()

    def _turn_to(self, playlist: Playlist, place: int, direction: int, notes: list[str]) -> None:
        viewer = self._viewer
        if exhibit := playlist.open(place, direction, notes.append):
            is_alike = Path(exhibit.title).suffix.lower() == Path(viewer.exhibit.title).suffix.lower()
            viewer.leave()
            self._change_to(exhibit, viewer.inspection.switches.up if is_alike else "z")
            self.playlist, notes = playlist, [*notes, *exhibit.notes]
        viewer.message = "; ".join(notes)

    def _change_to(self, exhibit: Exhibit, up: str) -> None:
        viewer, shows_outline = self._viewer, self._viewer.outline.is_open
        viewer.enter(exhibit, replace(viewer.inspection.switches, up=up))
        viewer.resize(viewer.size, viewer.pixel_aspect)
        viewer.outline.is_open, self.watch = shows_outline, Watch(exhibit)

    def _reload(self, reread: Callable[[], Exhibit]) -> None:
        """Keep the view, and all that the user has set."""
        viewer, earlier = self._viewer, copy.copy(self._viewer)
        try:
            exhibit = reread()
        except UNREADABLE as error:
            viewer.message = f"not reloaded: {cause_of(error)}"
            return
        self._change_to(exhibit, earlier.inspection.switches.up)
        if earlier.clips.name in viewer.world.clips:
            viewer.clips.play(earlier.clips.name)
            viewer.playback.take_range()
        viewer.playback.take_over(earlier.playback)
        viewer.navigator.take_over(earlier.navigator)
        viewer.modes.impose(earlier.modes.name)
        viewer.inspection.take_over(earlier.inspection)
        viewer.z_sort, viewer.message = earlier.z_sort, "; ".join(["reloaded", *exhibit.notes])
