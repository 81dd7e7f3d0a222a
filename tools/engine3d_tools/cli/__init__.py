"""The `engine3d` command. Each command is the function of its name, in the module of its name."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn


def main() -> NoReturn:
    """Run the program's command line, and exit."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` tidies up as Ctrl-C does
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or importing numpy sets a thread spinning on every core
    gc.set_threshold(100_000)  # importing and tracing make many objects and no garbage
    code = run(sys.argv[1:])
    gc.freeze()  # nor is there any point in collecting on the way out
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit code. Whatever goes wrong is one line on standard error."""
    from engine3d_tools.cli.program import exit_code_of  # only now, so that all imports follow `main`'s settings

    return exit_code_of(arguments)
