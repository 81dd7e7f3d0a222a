"""The link between the kernel and the page."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import List, Unicode


def _text_of(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


class Link(AnyWidget):
    """Hands the page's requests to a function. It holds no picture, so that saved widget state stays small."""

    _esm = _text_of("input.js", "panels.js", "view.js")
    _css = _text_of("view.css")
    still = Unicode().tag(sync=True)
    """The class of the still, which the page hides while the picture lives."""
    size = List[int]().tag(sync=True)
    """The picture's shape and greatest size; empty to fill the cell's width."""

    def serve(self, respond: Callable[[dict[str, Any]], None], kernel: Any) -> None:
        """Have each request answered in the main thread, between cells."""

        def receive(_widget: object, request: dict[str, Any], _buffers: object) -> None:
            if threading.current_thread() is threading.main_thread():
                respond(request)
            else:  # JupyterLab sends widgets' messages to a subshell, which runs while a cell changes the world
                kernel.io_loop.add_callback(respond, request)

        self.on_msg(receive)
