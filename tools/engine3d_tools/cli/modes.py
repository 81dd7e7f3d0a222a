"""`engine3d modes`."""

from click import command

from engine3d.modes import registry
from engine3d_formats.report import printable


@command
def modes() -> None:
    """List the shading modes, those of plug-ins included."""
    known = registry.modes()
    width = max(map(len, known))
    for name, mode in known.items():
        params = f" Parameters: {', '.join(mode.params)}." if mode.params else ""
        print(printable(f"{name:{width}}  {mode.summary}{params}"))
