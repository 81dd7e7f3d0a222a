"""The progress bar."""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from html import escape
from typing import Any, TypeAlias

Advance: TypeAlias = Callable[[], None]


def notebook_shell() -> Any:
    """Return IPython's shell if this is a Jupyter kernel, and else None."""
    shell = ipython.get_ipython() if (ipython := sys.modules.get("IPython")) else None
    return shell if hasattr(shell, "kernel") else None


def progress_bar(label: str, total: int, wanted: bool = True) -> AbstractContextManager[Advance]:
    """Enter it for the function to call after each step. The bar shows in a terminal or a notebook, never in a log."""
    if wanted and total > 1:
        if notebook_shell():
            return _in_notebook(sys.modules["IPython"].display, label, total)
        if sys.stderr and sys.stderr.isatty():
            return _in_terminal(label, total)
    return nullcontext(lambda: None)


@contextmanager
def _in_terminal(label: str, total: int) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def _in_notebook(display: Any, label: str, total: int) -> Iterator[Advance]:
    """Plain HTML, since rich needs ipywidgets here, and warns without it."""
    shown, steps = display.display(display.HTML(""), display_id=True), itertools.count(1)

    def advance() -> None:
        done = next(steps)
        if done % (total // 100 + 1) == 0:  # Jupyter cuts off a cell that sends too many updates
            shown.update(
                display.HTML(f'{escape(label)} <progress value="{done}" max="{total}"></progress> {done}/{total}')
            )

    try:
        yield advance
    finally:
        shown.update(display.HTML(""))
