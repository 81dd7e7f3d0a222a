"""Outside programs that some tests need."""

import importlib.util
import os
import shutil

import pytest


def lacking(reason):
    """Skip the test; or fail it if ENGINE3D_REQUIRE_TOOLS=1, as where all the tools are meant to be there."""
    if os.environ.get("ENGINE3D_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{reason}, and ENGINE3D_REQUIRE_TOOLS=1")
    pytest.skip(reason)


def require_module(name):
    """Go on only if a module is installed that the `test` extra leaves out."""
    if importlib.util.find_spec(name) is None:
        lacking(f"needs {name}")


def require_programs(*names):
    """Go on only if all these programs are installed."""
    if missing := [name for name in names if shutil.which(name) is None]:
        lacking(f"needs {' and '.join(missing)}")
