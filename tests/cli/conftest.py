import shlex
from collections import namedtuple

import pytest

from engine3d_tools.batch import receipts
from engine3d_tools.cli import run

Ended = namedtuple("Ended", "code out errors")


@pytest.fixture
def engine3d(capsys, tmp_path, tmp_path_factory, monkeypatch):
    """Runs a command line in an empty folder. `errors` are the lines on standard error."""
    monkeypatch.chdir(tmp_path)
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(receipts, "folder", lambda: cache)

    def command(line, *more):
        code = run([*shlex.split(line), *more])
        out, errors = capsys.readouterr()
        return Ended(code, out, [line for line in errors.splitlines() if "compiling" not in line])

    return command
