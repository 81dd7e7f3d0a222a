"""Which file each model becomes. No output takes the place of an input, or of another output."""

import logging
import os
from collections import ChainMap, Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine3d_formats import suffixes
from engine3d_formats.folders import folded, is_image
from engine3d_formats.report import printable
from engine3d_tools.failures import cause_of

_log = logging.getLogger("engine3d.batch")

_PARTS_OF_MODELS = (".mtl", ".bin")


@dataclass(frozen=True)
class Route:
    """A model, and where what is made of it goes."""

    source: Path
    output: Path

    # As text, since a pickled Windows path cannot be loaded on Linux, nor the other way round.
    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": self.source.as_posix(), "output": self.output.as_posix()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, source=Path(state["source"]), output=Path(state["output"]))


@dataclass(frozen=True)
class Task(Route):
    """One model's share of a batch."""

    named_by_user: bool = True
    remark: str = ""
    refusal: str = ""
    """Why it must not be done."""
    receipt: str = ""
    """From an earlier run, if this one resumes it."""


def identities(path: Path) -> set[Hashable]:
    """Return values of which two paths share one if they are the same file, here or on a disk that ignores case."""
    found: set[Hashable] = {folded(os.path.realpath(path))}
    with suppress(OSError):
        status = path.stat()
        if status.st_ino:  # WebDAV and sshfs give every file 0
            found.add((status.st_dev, status.st_ino))
    return found


def plan(
    sources: Sequence[Path],
    output: Path,
    suffix: str | None,
    files_of: Callable[[Path], list[Path]],
    spared: Sequence[Path] = (),
) -> list[Task]:
    """Return the tasks that make a `suffix` file of each model in the folder `output`; given None, the file `output`.

    `files_of` gives all the files that are written for one output. `spared` are inputs besides the models.
    """
    if suffix is None:
        if len(sources) != 1 or sources[0].is_dir():
            raise ValueError(f"{output}: several models need a folder to go to, not a file")
        return _guarded([Task(sources[0], output)], [*sources, *spared], files_of)
    places: dict[str, tuple[Path, Path]] = {}
    unread: list[OSError] = []
    refused = []
    for source in sources:
        found = list(models_in(source, unread.append, output)) if source.is_dir() else [source]
        if not found:
            refused.append(Task(source, output, refusal=no_models_in(source)))
        for model in found:
            folder = output / model.parent.relative_to(source) if model is not source else output
            places.setdefault(os.path.realpath(model), (model, folder))
    refused += [Task(Path(error.filename), output, refusal=cause_of(error)) for error in unread]
    inputs = [model for model, _ in places.values()]
    # What an earlier run left beside the models is an input to keep, but needs no converting into itself.
    given = set(sources)
    to_do = [
        (model, folder)
        for model, folder in places.values()
        if model in given or not identities(model) & identities(folder / f"{model.stem}{suffix}")
    ]
    return _guarded(_named(to_do, suffix), [*inputs, *spared], files_of) + refused


def no_models_in(folder: Path) -> str:
    """Return what to say of a folder in which none were found."""
    return f"{folder}: holds no models ({', '.join(suffixes())})"


def models_in(folder: Path, on_error: Callable[[OSError], None], output: Path | None = None) -> Iterator[Path]:
    """Yield the models in a folder and in those under it, but for hidden ones and the `output`."""
    known, skipped, unknown = suffixes(), identities(output) if output else set(), Counter[str]()
    for parent, subfolders, names in os.walk(folder, onerror=on_error):
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and not identities(Path(parent, name)) & skipped
        )
        for file in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if (suffix := file.suffix.lower())[1:] in known:
                yield file
            elif suffix not in _PARTS_OF_MODELS and not is_image(file):
                unknown[suffix or "no suffix"] += 1
    if unknown:
        tally = ", ".join(f"{suffix} ({count})" for suffix, count in unknown.most_common())
        _log.warning(printable(f"{folder}: skipped, in formats that are not known: {tally}"))


def _named(places: list[tuple[Path, Path]], suffix: str) -> list[Task]:
    """Name each output for its model's stem. Namesakes add the model's suffix, then its folder, then a number."""
    outputs = [folder / f"{model.stem}{suffix}" for model, folder in places]
    plain = outputs.copy()
    longer: list[Callable[[Path, int], str]] = [
        lambda model, _: f"{model.stem}_{model.suffix[1:]}",
        lambda model, _: f"{model.absolute().parent.name}_{model.stem}_{model.suffix[1:]}",
        lambda model, number: f"{model.stem}_{model.suffix[1:]}_{number}",
    ]
    for stem_of in longer:
        keys = [folded(str(output)) for output in outputs]
        uses, seen = Counter(keys), Counter[str]()
        for index, ((model, folder), key) in enumerate(zip(places, keys, strict=True)):
            if uses[key] > 1:
                seen[key] += 1
                outputs[index] = folder / f"{stem_of(model, seen[key])}{suffix}"
    return [
        Task(model, output, False, "" if output == wish else f"{model}: goes to {output}, since it has a namesake")
        for (model, _), output, wish in zip(places, outputs, plain, strict=True)
    ]


def _guarded(tasks: list[Task], inputs: Iterable[Path], files_of: Callable[[Path], list[Path]]) -> list[Task]:
    taken = {identity: f"the input {model}" for model in inputs for identity in identities(model)}
    guarded = []
    for task in tasks:
        claimed = ChainMap[Hashable, str]({}, taken)
        for file in files_of(task.output):
            if clash := [claimed[identity] for identity in identities(file) if identity in claimed]:
                task = replace(task, refusal=f"{task.source}: {file} would overwrite {clash[0]}")
                break
            claimed.update(dict.fromkeys(identities(file), f"{file}, the output of {task.source}"))
        else:
            taken |= claimed.maps[0]
        guarded.append(task)
    return guarded
