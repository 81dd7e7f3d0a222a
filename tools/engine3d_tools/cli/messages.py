"""What commands say on standard error. All of it is plain text, whatever the names in it hold."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from engine3d import FormatWarning
from engine3d_formats.report import printable

compiling = logging.getLogger("engine3d.compile")
_batch = logging.getLogger("engine3d.batch")


def say(line: str) -> None:
    """Write one line to standard error, with any control codes in it spelled out."""
    sys.stderr.write(f"engine3d: {printable(line)}\n")


class _CompileNotice(logging.Handler):
    """Explains the first pause of a run. Forked workers inherit it, and keep quiet."""

    def __init__(self) -> None:
        super().__init__()
        self._speaker: int | None = os.getpid()

    def emit(self, record: logging.LogRecord) -> None:
        if self._speaker == os.getpid():
            self._speaker = None
            say("compiling for this processor, which is done once and then kept")


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def speaking() -> Iterator[None]:
    """Within the block, the library's warnings, a batch's remarks and its compiling are said as lines."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    level, notice = compiling.level, _CompileNotice()
    compiling.setLevel(logging.INFO)
    compiling.addHandler(notice)
    _batch.addHandler(remarks := _Remarks())
    try:
        with warnings.catch_warnings(action="always", category=FormatWarning):
            warnings.showwarning = lambda message, *_, **__: say(str(message))
            yield
    finally:
        _batch.removeHandler(remarks)
        compiling.removeHandler(notice)
        compiling.setLevel(level)
