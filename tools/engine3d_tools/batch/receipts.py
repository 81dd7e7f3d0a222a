"""Receipts: what each output was made from, so that a resumed run skips it only if it would come out the same.

They hold paths of the user's machine, so they are kept in the cache folder and not among files that may be published.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from engine3d.atomic import replacing
from engine3d.jit import cache
from engine3d_formats import Limits
from engine3d_formats.folders import Folders, Found, Lookup


def inputs_digest(recipe: str, model: Path, lookups: Mapping[Lookup, Found]) -> str:
    """Return a digest of a job's options, a model, and the other files that it got, or did not get."""
    got = [found.files if len(found.files) == 1 else () for found in lookups.values()]
    others = [_contents(file for file in files if os.access(file, os.R_OK)) for files in got]
    return _digest([recipe, _contents([model]), others])


def issue(inputs: str, lookups: Iterable[Lookup], loading: Mapping[str, Any], written: Sequence[Path]) -> str:
    """Return the receipt for the files of one output, all in one folder. `inputs` is from `inputs_digest`."""
    names, digest = [file.name for file in written], _digest([inputs, _contents(written)])
    return json.dumps({"lookups": list(lookups), "limits": _limits(loading), "written": names, "digest": digest})


def holds(receipt: str, recipe: str, model: Path, output: Path, loading: Mapping[str, Any]) -> bool:
    """Tell whether the files on a receipt are untouched, and would be made from the same things now."""
    with suppress(OSError, ValueError, KeyError, TypeError):  # a file is gone, or the receipt is damaged
        fields, folders = json.loads(receipt), Folders(model, loading.get("texture_dirs", ()))
        if any(now < then for now, then in zip(_limits(loading), fields["limits"], strict=True)):
            return False
        lookups = {(lookup := Lookup(*each)): folders.look_up(lookup) for each in fields["lookups"]}
        written = [output.with_name(name) for name in fields["written"]]
        return bool(fields["digest"] == _digest([inputs_digest(recipe, model, lookups), _contents(written)]))
    return False


def folder() -> Path:
    """Return where receipts are kept."""
    return cache.folders()[-1] / "receipts"


def read(output: Path) -> str:
    """Return the receipt for an output, or "" if there is none."""
    with suppress(OSError, ValueError):
        return _file_for(output).read_text("ascii")
    return ""


def keep(output: Path, receipt: str) -> None:
    """Store the receipt for an output."""
    folder().mkdir(0o700, parents=True, exist_ok=True)
    with replacing(_file_for(output)) as scratch:
        scratch.write_text(receipt, "ascii")


def _file_for(output: Path) -> Path:
    return folder() / _digest(os.path.realpath(output))


def _limits(loading: Mapping[str, Any]) -> tuple[int, ...]:
    return astuple(loading.get("limits") or Limits())


def _contents(files: Iterable[Path]) -> dict[str, str]:
    """Return each file's name with a digest of its bytes. Times will not do: `mv`, `cp -p` and `unzip` keep them."""
    digests = {}
    for file in files:
        with file.open("rb") as opened:
            digests[file.name] = hashlib.file_digest(opened, "sha256").hexdigest()
    return digests


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
