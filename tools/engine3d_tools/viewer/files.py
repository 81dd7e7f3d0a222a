"""Showing another file in a viewer, or the same one anew."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine3d_tools.failures import cause_of
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.playlist import Opener, Playlist, Watch, models_among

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
        if exhibit := playlist.open(place, direction, notes.append, self._show):
            self.playlist, notes = playlist, [*notes, *exhibit.notes]
        self._viewer.message = "; ".join(notes)

    def _show(self, exhibit: Exhibit, is_reloaded: bool = False) -> None:
        """Go over to an exhibit. If that fails, the viewer is as it was."""
        viewer, earlier = self._viewer, copy.copy(self._viewer)
        switches = earlier.inspection.switches
        is_alike = Path(exhibit.title).suffix.lower() == Path(earlier.exhibit.title).suffix.lower()
        try:
            viewer.enter(exhibit, replace(switches, up=switches.up if is_alike else "z"))
            viewer.resize(viewer.size, viewer.pixel_aspect)
            viewer.outline.is_open = earlier.outline.is_open
            if is_reloaded:
                _take_over(viewer, earlier)
            viewer.warm_up()  # some faults show only in drawing
        except Exception:
            vars(viewer).update(vars(earlier))
            raise
        earlier.leave()
        self.watch = Watch(exhibit)

    def _reload(self, reread: Callable[[], Exhibit]) -> None:
        watch = self.watch
        try:
            self._show(exhibit := reread(), is_reloaded=True)
        except Exception as error:  # a file that is half written may do anything to a reader
            self._viewer.message = f"not reloaded: {cause_of(error)}"
        else:
            self.watch.take_over(watch)
            self._viewer.message = "; ".join(["reloaded", *exhibit.notes])


def _take_over(viewer: Viewer, earlier: Viewer) -> None:
    """Keep the view, and all that the user has set."""
    if earlier.clips.name != viewer.clips.name and earlier.clips.name in viewer.world.clips:
        viewer.clips.play(earlier.clips.name)
        viewer.start_clip()
    viewer.playback.take_over(earlier.playback)
    viewer.navigator.take_over(earlier.navigator)
    viewer.inspection.take_over(earlier.inspection)
    viewer.z_sort = earlier.z_sort
