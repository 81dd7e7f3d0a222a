"""From a command line to its command, and from what goes wrong to an exit code."""

from collections.abc import Sequence
from importlib import import_module

import typer

from engine3d_formats import suffixes, written_suffixes
from engine3d_tools.cli.messages import say, speaking
from engine3d_tools.failures import cause_of

COMMANDS = [
    "render",
    "animate",
    "convert",
    "info",
    "view",
    "demo",
    "modes",
    "warmup",
]
_TAKE_MODELS = ("render", "animate", "convert", "info", "view")

BAD_INPUT, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def exit_code_of(arguments: Sequence[str]) -> int:
    """Run a command line. Whatever goes wrong is one line on standard error."""
    named = [name for name in arguments[:1] if name in COMMANDS]
    with speaking():
        try:
            code = _app(named or COMMANDS, _formats() if "--help" in arguments else None)(
                list(arguments) or ["--help"], "engine3d", standalone_mode=False
            )
        except (KeyboardInterrupt, typer.Abort):
            return INTERRUPTED
        except Exception as error:
            if hasattr(error, "format_message"):  # typer does not export the base of its usage errors
                say(f"{error.format_message().rstrip('.')}; see {' '.join(['engine3d', *named])} --help")
                return WRONG_USAGE
            say(cause_of(error))
            return BAD_INPUT
    return int(code or 0) if arguments else WRONG_USAGE


def _formats() -> str:
    return f"Models read: {', '.join(suffixes())}. Written: {', '.join(written_suffixes())}."


def _app(names: Sequence[str], epilog: str | None) -> typer.Typer:
    """Return the program with these commands only, since importing the others would slow its start."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_program)
    for name in names:
        app.command(name, epilog=epilog if name in _TAKE_MODELS else None)(
            getattr(import_module(f"{__package__}.{name}"), name)
        )
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("engine3d", version("engine3d"))
        raise typer.Exit


def _program(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Draw, film, convert and inspect 3D models, with no GPU, OpenGL or display."""
