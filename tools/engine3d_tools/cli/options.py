"""The options that several commands share. Each is a type to annotate a parameter with."""

import dataclasses
import glob
import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from engine3d import ModeError, TCamera
from engine3d_formats import Limits
from engine3d_tools.staging import ANTIALIAS, LIGHTS, Look

_LIMITS = [field.name for field in dataclasses.fields(Limits)]


def one_of(*choices: object) -> Any:
    """Return an option's callback that accepts these values only."""

    def check(value: object) -> object:
        if value is not None and value not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(map(str, choices))}")
        return value

    return check


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"(\d+)[xX×](\d+)", text)):
        raise typer.BadParameter(f"{text!r} is not a width and a height, such as 1280x720")
    try:
        return TCamera(size=(int(sides[1]), int(sides[2]))).size
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a finite number")
    return value


def expanded(paths: list[Path]) -> list[Path]:
    """Return paths with `*` and `?` filled in, which the shells of Windows leave to the program."""
    return [file for path in paths for file in _matches(path)]


def _matches(path: Path) -> list[Path]:
    pattern = str(path).replace("[", "[[]")  # brackets are common in names, and no wildcard on Windows
    return [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207


def _one_match(path: Path) -> Path:
    first, *others = _matches(path)
    if others:
        raise typer.BadParameter(f"{str(path)!r} matches {1 + len(others)} files, where one is needed")
    return first


def _number(metavar: str, help: str, **bounds: Any) -> Any:
    return Option(metavar=metavar, help=help, callback=_finite, **bounds)


Model = Annotated[Path, Argument(metavar="FILE", callback=_one_match, help="A model file.")]
Models = Annotated[
    list[Path], Argument(metavar="FILE...", callback=expanded, help="Model files, or folders to search for them.")
]
TextureDirs = Annotated[
    list[Path] | None,
    Option("--texture-dir", metavar="DIR", exists=True, file_okay=False, help="Look for textures here too."),
]
RaisedLimits = Annotated[
    list[str] | None, Option("--limit", metavar="NAME=N", help=f"Raise a limit on input: {', '.join(_LIMITS)}.")
]

Size = Annotated[Any, Option(metavar="WxH", parser=str, callback=_size, help="The picture's size in pixels.")]
Mode = Annotated[str | None, Option(metavar="NAME", help="Draw every object in this shading mode.")]
Frame = Annotated[float, _number("N", "The frame of the animation.")]
Camera = Annotated[str | None, Option(metavar="NAME", help="Look through this camera of the file.")]
Azimuth = Annotated[float | None, _number("DEGREES", "Round the model: 0 is its front (-Y), and 90 its +X side.")]
Elevation = Annotated[float | None, _number("DEGREES", "Above the model: 90 looks straight down.")]
Roll = Annotated[float | None, _number("DEGREES", "About the line of sight.")]
Fov = Annotated[float | None, _number("DEGREES", "The vertical field of view.", min=0.01, max=179)]
Orthographic = Annotated[bool | None, Option("--orthographic/--perspective", help="The projection.")]
Background = Annotated[
    str | None, Option(metavar="COLOR", help="A colour's name, #rrggbb, an image file, or 'transparent'.")
]
Lights = Annotated[
    str,
    Option(
        metavar="|".join(LIGHTS),
        callback=one_of(*LIGHTS),
        help="The file's lights, or ones that follow the camera. Auto takes the file's unless the view is dark.",
    ),
]
Antialias = Annotated[
    int, Option(metavar="1|2|4|8", callback=one_of(*ANTIALIAS), help="Samples along a pixel's side; 1 is none.")
]
ZSort = Annotated[bool, Option("--z-sort", help="Paint faces back to front, with no z-buffer.")]

Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", min=1, help="Processes; by default one a core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")]
Resume = Annotated[bool, Option("--resume", help="Skip the outputs that would come out as they are.")]


def settings_of(pairs: Iterable[str] | None, known: Iterable[str], option: str) -> dict[str, str]:
    """Return the NAME=VALUE pairs given to an option, whose names must be `known`."""
    settings = {name.replace("-", "_"): value for name, _, value in (pair.partition("=") for pair in pairs or ())}
    if unknown := sorted(set(settings) - set(known)):
        raise typer.BadParameter(
            f"{unknown[0]!r} is unknown; there are {', '.join(known) or 'none'}", param_hint=option
        )
    return settings


def loading(texture_dirs: list[Path] | None, limits: list[str] | None) -> dict[str, Any]:
    """Return the keywords for `load` that `TextureDirs` and `RaisedLimits` stand for."""
    raised = {}
    for name, value in settings_of(limits, _LIMITS, "--limit").items():
        try:
            raised[name] = int(float(value))
        except (ValueError, OverflowError):
            raise typer.BadParameter(f"{name} needs a number, not {value!r}", param_hint="--limit") from None
    return {"texture_dirs": texture_dirs or (), "limits": Limits(**raised)}


def look_of(context: typer.Context) -> Look:
    """Return the `Look` that a command's parameters ask for: those that have the names of its fields."""
    names = [field.name for field in dataclasses.fields(Look)]
    try:
        return Look(**{name: value for name, value in context.params.items() if name in names})
    except ModeError:
        raise
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
