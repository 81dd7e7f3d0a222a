import warnings

import pytest

from engine3d.modes import registry


@pytest.fixture(autouse=True)
def no_warnings_and_no_modes_left_behind(monkeypatch):
    """A warning, numpy's included, fails a test; and the modes that it registers are gone after it."""
    monkeypatch.setattr(registry, "_modes", registry.modes())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield
