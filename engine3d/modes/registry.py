"""The table of shading modes. The built-in ones enter by the same door as a user's."""

import difflib
import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, overload

from engine3d import checks
from engine3d.errors import ModeError
from engine3d.scene.material import Parameters

Function = TypeVar("Function", bound=Callable[..., Any])

PLUGIN_GROUP = "engine3d.modes"


@dataclass(frozen=True, eq=False)
class Mode:
    """A shading mode: a function from a `Pixel` to a colour."""

    name: str
    function: Callable[..., Any]
    draws: str
    """"faces", "edges", "points", "balls" or "nothing"."""
    params: Mapping[str, tuple[float, ...]]
    """The function's own parameters, with their defaults."""
    texture_alpha: bool
    """Whether the alpha of a material's texture makes it see-through."""
    per_sample: bool
    """Whether antialiasing runs it at every sample, rather than once in a pixel for each face."""

    @property
    def options(self) -> dict[str, Any]:
        """The keywords with which `shading_mode` registers the same mode again."""
        return {name: getattr(self, name) for name in shading_mode.__kwdefaults__ or ()}

    @property
    def summary(self) -> str:
        """The first line of the function's docstring."""
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


_modes: dict[str, Mode] = {}


@overload
def shading_mode(function: Function, /) -> Function: ...
@overload
def shading_mode(
    *, name: str | None = None, draws: str = "faces", texture_alpha: bool = True, per_sample: bool = True
) -> Callable[[Function], Function]: ...
def shading_mode(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    draws: str = "faces",
    texture_alpha: bool = True,
    per_sample: bool = True,
) -> Any:
    """Register a function as a shading mode, under its own name or `name`.

    It shades "faces", "edges", "points" as square dots, or points as round "balls".

    The function takes a `Pixel`, and returns a colour or (colour, alpha). Its other parameters need defaults, each a
    number, three numbers or a colour; `Material.params` overrides them, with no compiling. Defining a mode again in
    the same module replaces it, as running a notebook's cell again does.

    The alpha of a material's texture counts, whatever the function reads, unless `texture_alpha` is False.
    Antialiasing runs it at every sample, in case it draws hard edges. A smooth mode is far quicker with
    `per_sample=False`: it then runs once in a pixel for each face.
    """
    checks.named("draws", checks.one_of("faces", "edges", "points", "balls", "nothing"), draws)
    checks.named("texture_alpha", checks.flag, texture_alpha)
    checks.named("per_sample", checks.flag, per_sample)

    def register(function: Function) -> Function:
        if not inspect.isfunction(function):
            raise TypeError(f"shading_mode goes on a function, not on {function!r}; a name is given as name=")
        own_name = checks.named("name", checks.mode_name, name or function.__name__)
        mode = Mode(own_name, function, draws, _params(function), texture_alpha, per_sample)
        if mode.name in _modes and (owner := _modes[mode.name].function.__module__) != function.__module__:
            raise ModeError(f"there is a shading mode {mode.name!r} already, from {owner}")
        _modes[mode.name] = mode
        return function

    return register if function is None else register(function)


def _params(function: Callable[..., Any]) -> Parameters:
    code = function.__code__
    place = f'shading mode {function.__name__!r}, file "{code.co_filename}", line {code.co_firstlineno}'
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or any(parameter.default is parameter.empty for parameter in parameters[1:]):
        raise ModeError(f"{place}: it must take a pixel, and any other parameter needs a default")
    try:
        return Parameters({parameter.name: parameter.default for parameter in parameters[1:]})
    except (TypeError, ValueError) as error:
        raise ModeError(f"{place}: the default of {error}") from None


def find_mode(name: str) -> Mode:
    """Return a mode by its name, in any letter case. An unknown name raises `ModeError` with the nearest matches."""
    wanted = checks.named("mode", checks.mode_name, name)
    if wanted not in _modes and wanted not in (known := modes()):
        nearest = difflib.get_close_matches(wanted, known, cutoff=0.5)
        hint = f"nearest: {', '.join(nearest)}" if nearest else f"known: {', '.join(known)}"
        raise ModeError(f"unknown shading mode {name!r}; {hint}")
    return _modes[wanted]


def modes() -> dict[str, Mode]:
    """Return all modes by name, those of installed plug-ins included."""
    _load_plugins()
    return dict(_modes)


def revision() -> tuple[Mode, ...]:
    """Return something that compares equal only as long as no mode is added or replaced."""
    return tuple(_modes.values())


@cache
def _load_plugins() -> None:
    from importlib.metadata import entry_points

    for plugin in entry_points(group=PLUGIN_GROUP):
        try:
            import_module(plugin.module)
        except Exception as error:  # one broken plug-in must not take the other modes with it
            warnings.warn(f"the shading plug-in {plugin.name!r} failed to load: {error!r}", stacklevel=2)
