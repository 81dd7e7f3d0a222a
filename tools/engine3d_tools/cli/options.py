"""The options that several commands share. Each is a decorator."""

import dataclasses
import functools
import glob
import math
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
from click import argument, option

from engine3d import Edges, ModeError, TCamera
from engine3d_formats import Limits
from engine3d_formats.frames import UP_AXES, up_axis
from engine3d_tools.staging import ANTIALIAS, LIGHTS, Look
from engine3d_tools.staging.selection import EVERYTHING

_LIMITS = [field.name for field in dataclasses.fields(Limits)]


PATH = click.Path(path_type=Path, readable=False)


def checked_by(check: Callable[[Any], Any]) -> Callable[..., Any]:
    """Return a parameter's callback that passes its value through `check`."""
    return lambda _context, _parameter, value: check(value)


def one_of(*choices: object) -> Callable[..., Any]:
    """Return a parameter's callback that accepts these values only."""

    def check(value: object) -> object:
        if value is not None and value not in choices:
            raise click.BadParameter(f"{value!r} is not one of {', '.join(map(str, choices))}")
        return value

    return checked_by(check)


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"(\d+)[xX×](\d+)", text)):
        raise click.BadParameter(f"{text!r} is not a width and a height, such as 1280x720")
    try:
        return TCamera(size=(int(sides[1]), int(sides[2]))).size
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number")
    return value


def _up(text: str | None) -> str | None:
    try:
        return None if text is None else up_axis(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def expanded(paths: Iterable[Path]) -> list[Path]:
    """Return paths with `*` and `?` filled in, which the shells of Windows leave to the program."""
    return [file for path in paths for file in _matches(path)]


def _matches(path: Path) -> list[Path]:
    pattern = str(path).replace("[", "[[]")  # brackets are common in names, and no wildcard on Windows
    return [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207


def _one_match(path: Path) -> Path:
    first, *others = _matches(path)
    if others:
        raise click.BadParameter(f"{str(path)!r} matches {1 + len(others)} files, where one is needed")
    return first


def number(name: str, metavar: str, help: str, kind: Any = float, **more: Any) -> Callable[[Any], Any]:
    """Return an option for a finite number."""
    return option(name, type=kind, metavar=metavar, help=help, callback=checked_by(_finite), **more)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return several options as one decorator. Help lists them in this order."""
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


model = argument("model", metavar="FILE", type=PATH, callback=checked_by(_one_match))
models = argument("models", metavar="FILE...", nargs=-1, required=True, type=PATH, callback=checked_by(expanded))
reading = together(
    option(
        "--up",
        metavar="|".join(UP_AXES),
        callback=checked_by(_up),
        help="The axis that is up in the file; by default its format's.",
    ),
    option("--animation", metavar="NAME|INDEX", help="The clip to play, as `info` lists them."),
    option(
        "--annotations/--no-annotations",
        default=True,
        help="Whether a drawing has its text, dimensions, hatches, dashes and line weights.",
    ),
    option(
        "--texture-dir",
        "texture_dirs",
        metavar="DIR",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Look for textures here too.",
    ),
    option("--limit", "limits", metavar="NAME=N", multiple=True, help=f"Raise a limit on input: {', '.join(_LIMITS)}."),
)
selection = together(
    option("--hide", metavar="NAME", multiple=True, help="Leave out an object or a layer; * and ? are wildcards."),
    option("--only", metavar="NAME", multiple=True, help="Leave out all but these."),
    option(
        "--show-hidden",
        metavar="[NAME]",
        multiple=True,
        is_flag=False,
        flag_value=EVERYTHING,
        help="Show what the file hides: all of it, or what has this name.",
    ),
)

size = option("--size", metavar="WxH", callback=checked_by(_size), help="The picture's size in pixels.")
frame = number("--frame", "N", "The frame of the animation.", default=0)
view = together(
    size,
    option("--mode", metavar="NAME", help="Draw every object in this shading mode."),
    option("--edges", is_flag=True, help="Draw borders, creases and outlines over the shading."),
    option(
        "--edge-style",
        metavar="NAME=VALUE",
        multiple=True,
        help="Draw them, here or in the mode hidden_line, with this color, width (pixels) or angle (of a crease).",
    ),
    option("--camera", metavar="NAME", help="Look through this camera of the file."),
    number("--azimuth", "DEGREES", "Round the model: 0 is its front (-Y), and 90 its +X side."),
    number("--elevation", "DEGREES", "Above the model: 90 looks straight down."),
    option("--isometric", is_flag=True, help="Orthographic, with all three axes at one scale."),
    option(
        "--background",
        metavar="COLOR",
        help="A colour's name, #rrggbb, an image file, 'transparent', or the environment: 'environment' or 'blurred'.",
    ),
    option(
        "--lights",
        default="auto",
        metavar="|".join(LIGHTS),
        callback=one_of(*LIGHTS),
        help="Only the file's lights, or only the studio's. Auto takes what suits the file.",
    ),
    option(
        "--environment", metavar="FILE|studio|none", help="The light from all round: a panorama, such as .hdr or .exr."
    ),
    number("--environment-rotation", "DEGREES", "Turn it, and the shadow with it.", default=0),
    number("--exposure", "N", "Make all that is drawn in pbr this many times as bright.", default=1),
    option("--shadows/--no-shadows", default=None, help="Whether the lights cast shadows."),
    option("--occlusion/--no-occlusion", default=None, help="Whether creases and contacts are darkened."),
    option("--ground/--no-ground", default=None, help="Whether the model stands on a floor that shows its shadow."),
    option("--classic", is_flag=True, help="No studio: each material's own mode, under plain lights."),
    option("--z-sort", is_flag=True, help="Paint faces back to front, with no z-buffer."),
    option(
        "--section",
        metavar="PLANE",
        help="Cut it open: x, z=1.2 or y=30%. With +x or -x, that side goes. Any plane: 1,1,0=30% or 1,1,0@0,0,2.",
    ),
    option("--section-hatch", is_flag=True, help="Rule the cut faces with lines."),
    selection,
)
"""The fields of a `Look` that the viewer takes."""
look = together(
    view,
    number("--roll", "DEGREES", "About the line of sight."),
    number("--fov", "DEGREES", "The vertical field of view.", click.FloatRange(0.01, 179)),
    option("--orthographic/--perspective", default=None, help="The projection."),
    option(
        "--antialias",
        default=4,
        metavar="1|2|4|8",
        callback=one_of(*ANTIALIAS),
        help="Samples along a pixel's side; 1 is none.",
    ),
)
"""All the fields of a `Look`."""

jobs = option("--jobs", "-j", metavar="N", type=click.IntRange(min=1), help="Processes; by default one a core.")
batch = together(
    jobs,
    option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
    option("--resume", is_flag=True, help="Skip the outputs that would come out as they are."),
)


def settings_of(pairs: Iterable[str], known: Iterable[str], flag: str) -> dict[str, str]:
    """Return the NAME=VALUE pairs given to an option, whose names must be `known`."""
    settings = {name.replace("-", "_"): value for name, _, value in (pair.partition("=") for pair in pairs)}
    if unknown := sorted(set(settings) - set(known)):
        raise click.BadParameter(f"{unknown[0]!r} is unknown; there are {', '.join(known) or 'none'}", param_hint=flag)
    return settings


def loading(fields: dict[str, Any]) -> dict[str, Any]:
    """Take the options of `reading` out of a command's `fields`, and return them as keywords for `load`."""
    raised = {}
    for name, value in settings_of(fields.pop("limits"), _LIMITS, "--limit").items():
        try:
            raised[name] = int(float(value))
        except (ValueError, OverflowError):
            raise click.BadParameter(f"{name} needs a number, not {value!r}", param_hint="--limit") from None
    keywords = {name: fields.pop(name) for name in ("up", "animation", "annotations", "texture_dirs")}
    return keywords | {"limits": Limits(**raised)}


def look_of(fields: dict[str, Any]) -> Look:
    """Return the `Look` that the options of `view` or `look` ask for."""
    style = settings_of(fields.pop("edge_style"), ("color", "width", "angle"), "--edge-style")
    try:
        color, numbers = style.get("color"), {name: float(style[name]) for name in style.keys() - {"color"}}
        fields["edges"] = Edges(color, **numbers) if style else fields["edges"] or None
        return Look(**fields)
    except ModeError:
        raise
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
