"""A viewer as a cell's output: a still, which is saved with the notebook, and a widget that hides it while it lives.

They are two outputs, since JupyterLab shows an error for a widget whose kernel is gone, whatever else its output has.
"""

from __future__ import annotations

import sys
import time
import uuid
from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from engine3d import T3DObject
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.kernels import load_draft_kernels
from engine3d_tools.viewer.drawing import FINE_SAMPLES
from engine3d_tools.viewer.screens.notebook.answers import answer, encoded, frame_file, is_lasting
from engine3d_tools.viewer.state import Viewer
from engine3d_tools.viewer.viewing import Viewing

if TYPE_CHECKING:
    from engine3d_tools.viewer.screens.notebook.widget import Link

MOST_ALIVE = 12
_STILL_SIZE = (960, 540)
_WITHOUT_EXTRA = "this is a still; for a picture that moves, pip install 'engine3d[notebook]', or give window=True"
# Hides "model not found" under a still whose kernel is gone; but not the error of a page that lacks anywidget.
_STILL_STYLE = """<style>
.jp-OutputArea-child:has(.engine3d-still) + .jp-OutputArea-child:not(:has(.engine3d, .jupyter-widgets-error-widget)) {
  display: none;
}
</style>"""

_alive: list[CellViewing] = []
"""The least lately used comes first. The kernel is never told that an output is gone, so the oldest are closed."""


class CellViewing(Viewing):
    """Shows a viewer under the cell that is running."""

    def __init__(
        self, viewer: Viewer, originals: dict[T3DObject, T3DObject], size: tuple[int, int] | None, shell: Any
    ) -> None:
        super().__init__(viewer, originals)
        self._shell, self._name, self._still_size = shell, f"engine3d-{uuid.uuid4().hex}", size or _STILL_SIZE
        self._cell, self._run = shell.get_parent().get("metadata", {}).get("cellId"), shell.execution_count
        self._link: Link | None = None
        self._is_still_due = False
        for old in [old for old in _alive if self._cell and old._cell == self._cell and old._run != self._run]:
            old.close()  # running the cell again has cleared its output
        viewer.can_quit = False
        viewer.resize(self._still_size)
        viewer.tick(time.monotonic())  # `on_frame` has its say before the first picture
        self._colors = self._fine_picture(viewer)  # from now on, the last picture drawn
        self._take_still()
        if viewer.closed or not self._connect(size):
            self.close()
        else:
            load_draft_kernels()
        self._display()

    def close(self) -> None:
        """Stop showing. The still takes the picture's place."""
        if self._link is not None:
            _alive.remove(self)
            self._link.layout.close()
            self._link.close()
            self._link = None
        super().close()

    def _connect(self, size: tuple[int, int] | None) -> bool:
        try:
            from engine3d_tools.viewer.screens.notebook.widget import Link
        except ImportError:
            print(_WITHOUT_EXTRA, file=sys.stderr)
            return False
        self._link = Link(still=self._name, size=[*(size or ())])
        self._link.serve(self._respond, self._shell.kernel)
        _alive.append(self)
        while len(_alive) > MOST_ALIVE:
            _alive[0].close()
        return True

    def _respond(self, request: dict[str, Any]) -> None:
        if (viewer := self._viewer) is None or self._link is None:
            return
        exhibit = viewer.exhibit
        reply, colors = answer(viewer, request)
        self._link.send(reply | {"ticket": request["ticket"]}, [] if colors is None else [frame_file(viewer, colors)])
        if colors is not None:
            self._colors = colors
            self._is_still_due |= bool(viewer.tracer and viewer.tracer.picture)
        if request["events"]:
            _alive.sort(key=lambda each: each is self)
        self._is_still_due |= request["keep"] or viewer.closed or viewer.exhibit is not exhibit
        if self._is_still_due and "error" not in reply:
            self._renew_still(viewer)
        if viewer.closed:
            self.close()

    def _renew_still(self, viewer: Viewer) -> None:
        """Wait for the fine picture and take that. Only if none will come is one drawn."""
        if viewer.closed or viewer.playback.playing:
            self._colors = self._fine_picture(viewer)
        elif not is_lasting(viewer):
            return
        self._take_still()
        self._publish_still(update=True)

    def _fine_picture(self, viewer: Viewer) -> Bytes:
        return viewer.drawing.draw(max(viewer.size[0] / self._still_size[0], 1), FINE_SAMPLES, occlusion=True)

    def _take_still(self) -> None:
        image, self._is_still_due = Image.fromarray(self._colors), False
        image.thumbnail((self._still_size[0], image.height), Image.Resampling.HAMMING)
        colors = np.asarray(image)
        self._png, self._jpeg = encoded(colors, "PNG"), encoded(colors, "JPEG", quality=90, subsampling=0)

    def _plain_still(self) -> dict[str, str]:
        return {"image/png": b64encode(self._png).decode(), "text/plain": repr(self)}

    def _publish_still(self, update: bool = False) -> None:
        # Only HTML can carry a class by which to hide it. What shows no HTML takes the PNG.
        source = f"data:image/jpeg;base64,{b64encode(self._jpeg).decode()}"
        html = f'<img class="engine3d-still {self._name}" alt="{escape(self._title)}" src="{source}">{_STILL_STYLE}'
        data = self._plain_still() | {"text/html": html}
        self._shell.display_pub.publish(data, transient={"display_id": self._name}, update=update)

    def _display(self) -> None:
        if self._link is not None and (bundle := self._link._repr_mimebundle_()):
            self._publish_still()
            self._shell.display_pub.publish(bundle[0] | {"text/plain": ""}, bundle[1])
        else:
            self._shell.display_pub.publish(self._plain_still())

    def _ipython_display_(self) -> None:
        if self._shell.execution_count != self._run:  # in its own cell it is showing already
            self._display()
