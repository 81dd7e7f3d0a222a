import shlex
from collections import namedtuple

import pytest

from engine3d_tools.cli import run

Ended = namedtuple("Ended", "code out errors")


@pytest.fixture
def engine3d(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder. `errors` are the lines on standard error."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        code = run([*shlex.split(line), *more])
        out, errors = capsys.readouterr()
        return Ended(code, out, [line for line in errors.splitlines() if "compiling" not in line])

    return command
