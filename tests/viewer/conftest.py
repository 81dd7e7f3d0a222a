import itertools
from types import SimpleNamespace

import pytest

from engine3d_tools.viewer import quality, refinement, tracer


@pytest.fixture(autouse=True)
def quick_machine(monkeypatch):
    """To a viewer in this process all work takes a microsecond, so compiling or a busy machine changes no picture."""
    clock = itertools.count(0, 1e-6).__next__
    for module in (quality, refinement, tracer):
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=clock, process_time=clock))
