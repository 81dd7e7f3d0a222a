"""Compiling ahead of time."""

from collections.abc import Callable
from functools import partial

from engine3d.modes.registry import Mode, modes
from engine3d.pipeline.backdrop.program import compile_steps
from engine3d.pipeline.kernel_table import KERNELS
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.shade.program import program_for
from engine3d.pipeline.shade.variants import all_features


def warmup_steps() -> list[Callable[[], object]]:
    """Return the steps that fill the cache with all that any picture of a registered mode or an effect can need."""
    drawn = [mode for mode in modes().values() if mode.draws != "nothing"]
    return [
        *(partial(_compile_variants, mode) for mode in reversed(drawn)),  # the long steps come first
        *compile_steps(),
        *(partial(kernel, name) for name in KERNELS),
    ]


def tracing_steps() -> list[Callable[[], object]]:
    """Return the further steps for all that a traced picture can need."""
    from engine3d.pipeline.backdrop.table import all_forms
    from engine3d.pipeline.exposure.setting import BACKDROP_STAGES, backdrop_program
    from engine3d.pipeline.flatten.traced import TRACED
    from engine3d.pipeline.paths.kernel_table import PATH_KERNELS

    return [
        *(partial(kernel, name) for name in PATH_KERNELS),
        *(partial(_compile_variants, mode) for mode in TRACED),
        *(partial(backdrop_program, form, stage) for form in all_forms() for stage in BACKDROP_STAGES),
    ]


def _compile_variants(mode: Mode) -> None:
    """They are one step, since many sets of features come to the same program."""
    for features in all_features():
        program_for(mode, features)
