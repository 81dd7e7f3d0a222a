"""From a command line to its command, and from what goes wrong to an exit code."""

import os
from collections.abc import Sequence
from importlib import import_module
from itertools import zip_longest
from pathlib import Path

import click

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
            code = _program(named or COMMANDS, _formats() if "--help" in arguments else None)(
                _with_models_spared(arguments) or ["--help"], "engine3d", standalone_mode=False
            )
        except (KeyboardInterrupt, click.Abort):
            return INTERRUPTED
        except click.UsageError as error:
            say(f"{error.format_message().rstrip('.?')}; see {' '.join(['engine3d', *named])} --help")
            return WRONG_USAGE
        except Exception as error:
            say(cause_of(error))
            return BAD_INPUT
    return int(code or 0) if arguments else WRONG_USAGE


def _with_models_spared(arguments: Sequence[str]) -> list[str]:
    """Return a command line in which `--show-hidden`, whose name is optional, cannot take a model for one."""
    pairs = zip_longest(arguments, arguments[1:], fillvalue="")
    return [f"{word}=*" if word == "--show-hidden" and _names_models(after) else word for word, after in pairs]


def _names_models(word: str) -> bool:
    is_folder = word.endswith(("/", os.sep))  # without its slash, a folder's name may well be a layer's
    return is_folder or (Path(word).suffix[1:].lower() in suffixes() and Path(word).is_file())


def _formats() -> str:
    return f"Models read: {', '.join(suffixes())}. Written: {', '.join(written_suffixes())}."


def _program(names: Sequence[str], epilog: str | None) -> click.Group:
    """Return the program with these commands only, since importing the others would slow its start."""
    summary = "Draw, film, convert and inspect 3D models, with no GPU, OpenGL or display."
    program = _InOrder(help=summary, context_settings={"show_default": True})
    click.version_option(package_name="engine3d", message="%(prog)s %(version)s", help="Show the version.")(program)
    for name in names:
        command = getattr(import_module(f"{__package__}.{name}"), name)
        command.epilog = epilog if name in _TAKE_MODELS else None
        program.add_command(command)
    return program


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)
