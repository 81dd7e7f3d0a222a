"""`load` and `save`: the two doors to every format."""

import inspect
import os
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from engine3d import FormatWarning, TWorld, checks
from engine3d.scene.clips import chosen, name_or_index
from engine3d_formats.frames import Z_UP_FROM, up_axis
from engine3d_formats.limits import Limits, memory_of
from engine3d_formats.plotting import plotted
from engine3d_formats.report import Report
from engine3d_formats.source import Source
from engine3d_formats.table import format_for, writer_for
from engine3d_formats.target import Target


def load(
    path: str | os.PathLike[str],
    *,
    up: str | None = None,
    animation: str | int | None = None,
    annotations: bool = True,
    texture_dirs: Iterable[str | os.PathLike[str]] = (),
    limits: Limits | None = None,
    report: Report | None = None,
) -> TWorld:
    """Read a model file, in the format that its suffix names. A bad file raises `FormatError`.

    `up` is the axis that is up in the file, if not its format's own: "z" leaves the numbers as they are.
    `animation` is the name or index of the clip to play: in glTF, the first by default.
    Without `annotations`, a DXF drawing is its geometry alone, in thin solid lines.
    Other files are read only under the model's folder, texture folders next to it, and `texture_dirs`. Whatever is
    skipped goes into `report` if one is given, and is a `FormatWarning` if not.
    """
    file = Path(path)
    folders = [texture_dirs] if isinstance(texture_dirs, str | os.PathLike) else texture_dirs
    animation = checks.named("animation", checks.optional(name_or_index), animation)
    up = None if up is None else up_axis(up)
    annotations = checks.named("annotations", checks.flag, annotations)
    source = Source(file, report or Report(file), limits or Limits(), folders, animation, annotations)
    world = format_for(file).read(source)
    if animation is not None:
        try:
            world.play(chosen(list(world.clips), animation))
        except ValueError as error:
            raise source.error(str(error)) from None
    source.check_limit("memory", memory_of(world))
    if up is not None and up != source.up:
        from engine3d_formats.turning import turn_world

        turn_world(world, Z_UP_FROM[up] @ Z_UP_FROM[source.up].T)
    if report is None:
        warn(source.report)
    return world


def save(
    world: TWorld,
    path: str | os.PathLike[str],
    *,
    frame: float | None = None,
    limits: Limits | None = None,
    report: Report | None = None,
    **options: object,
) -> None:
    """Write a world, in the format that the suffix names. If that fails, an existing file stays as it was.

    A still format shows the world at `frame`, 0 by default, and 3DS its skins and morphs. `options` are the format's
    own. Whatever it cannot hold goes into `report` if one is given, and is a `FormatWarning` if not. If that is
    everything, `FormatError` is raised.
    """
    file = Path(path)
    checks.named("world", checks.instance_of(TWorld), world)
    write, kind = writer_for(file), format_for(file)
    known = list(inspect.signature(write).parameters)[2:]
    if unknown := sorted(set(options) - set(known)):
        raise TypeError(f"{kind.name} has no option {unknown[0]!r}; it has {', '.join(known) or 'none'}")
    with ExitStack() as pending:
        target = Target(file, report or Report(file), checks.named("frame", checks.number, frame or 0), pending)
        copied = [obj for obj in world.objects if not kind.animated or (kind.stiff and obj.deforms)]
        if cause := (limits or Limits()).excess_if_flattened(world, copied):
            raise target.error(cause)
        if limits and (cause := limits.excess("memory", memory_of(world, file.suffix[1:].lower()))):
            raise target.error(cause)
        target.report.all_lost = ""
        write(plotted(world, target.report) if kind.plots else world, target, **options)
        if contents := target.report.all_lost:
            raise target.error(f"not written, since {kind.name} would keep nothing of {contents}")
    if report is None:
        warn(target.report)


def warn(report: Report) -> None:
    """Turn a report into warnings, which point at the code that called the caller."""
    for line in report.lines():
        warnings.warn(line, FormatWarning, stacklevel=3)
