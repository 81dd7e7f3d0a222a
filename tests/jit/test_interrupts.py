"""Ctrl-C while code is compiled."""

import signal

import pytest

from engine3d.jit import compiler, machine


def test_ctrl_c_in_a_finaliser_of_the_compiler_is_not_lost(monkeypatch, tmp_path):
    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    assemble = machine.assemble
    monkeypatch.setenv("ENGINE3D_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(machine, "assemble", lambda *given: bool(Garbage()) and assemble(*given))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            compiler.load_kernel("an interrupted kernel", lambda: (lambda: None, ()))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
