"""What a worker does with one model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from engine3d import TWorld
from engine3d.film.fingerprints import fingerprint
from engine3d.scene.clips import chosen
from engine3d_formats import Report, load, save
from engine3d_formats.report import printable
from engine3d_tools.batch import receipts
from engine3d_tools.batch.planning import Route, Task
from engine3d_tools.failures import cause_of
from engine3d_tools.staging.selection import Selection


@dataclass(frozen=True)
class Outcome(Route):
    """How one model of a batch fared. Its lines are safe to print."""

    error: str | None = None
    """Why it failed, if it did."""
    remarks: tuple[str, ...] = ()
    """What was skipped or could not be kept."""
    resumed: bool = False
    """Whether an earlier run had done it."""
    receipt: str = field(default="", repr=False, compare=False)
    """What a later run needs in order to resume this one."""


def failure(task: Task, error: BaseException) -> Outcome:
    """Return the outcome of a task that ended in `error`, as a line that starts with the model's name."""
    cause, name = cause_of(error), printable(str(task.source))
    return Outcome(task.source, task.output, cause if cause.startswith(f"{name}: ") else f"{name}: {cause}")


@dataclass(frozen=True, kw_only=True)
class Job:
    """Loads a model and makes something of it. Called with a task, it returns an outcome, and never raises."""

    loading: Mapping[str, Any] = field(default_factory=dict)
    """The keywords for `load`."""
    has_many: bool = False
    """Whether there are several models, so that an `animation` or an object's name may not be meant for them all."""
    recipe: str = ""
    """The fingerprint of the options, which `with_recipe` takes once for all tasks."""

    def files(self, output: Path) -> list[Path]:
        """Return the files that are written for one output."""
        return [output]

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        raise NotImplementedError

    def with_recipe(self) -> Self:
        """Return the job with its `recipe`. Receipts check limits and folders by their effect on each model."""
        given = {name: value for name, value in self.loading.items() if value is not None}
        reading = sorted(item for item in given.items() if item[0] not in ("limits", "texture_dirs"))
        return replace(self, recipe=fingerprint(type(self), self.settings(), reading))

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        raise NotImplementedError

    def __call__(self, task: Task) -> Outcome:
        """Do one task."""
        if task.receipt and receipts.holds(task.receipt, self.recipe, task.source, task.output, self.loading):
            return Outcome(task.source, task.output, resumed=True)
        if task.refusal:
            return Outcome(task.source, task.output, printable(task.refusal))
        report = Report(task.source)
        try:
            receipt = self._do(task, report)
        except Exception as error:
            return failure(task, error)
        folder = str(task.source).removesuffix(task.source.name)  # a report gives only the name, which others may share
        remarks = filter(None, [task.remark, *(folder + line for line in report.lines())])
        return Outcome(task.source, task.output, remarks=tuple(map(printable, remarks)), receipt=receipt)

    def _do(self, task: Task, report: Report) -> str:
        """Load the model and write its output. Return the receipt, if there can be one."""
        saved_at = task.source.stat().st_mtime_ns
        world = self._load(task.source, report)
        settled = task.source.is_file() and task.source.stat().st_mtime_ns == saved_at
        inputs = receipts.inputs_digest(self.recipe, task.source, report.lookups) if settled else ""
        self._write(world, task, report)
        if not settled or task.output.is_dir():  # numbered frames each tell what they show
            return ""
        return receipts.issue(inputs, report.lookups, self.loading, [*self.files(task.output), *report.companions])

    def _load(self, source: Path, report: Report) -> TWorld:
        loading = dict(self.loading)
        animation = loading.pop("animation", None)
        if animation is None or not self.has_many:
            return load(source, animation=animation, report=report, **loading)
        world = load(source, report=report, **loading)
        if world.clips:
            world.play(chosen(list(world.clips), animation))
        else:
            report.note(f"has no clips, so it is taken as it is, without the animation {animation!r}")
        return world

    def _write(self, world: TWorld, task: Task, report: Report) -> None:
        if not task.named_by_user:
            task.output.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.make(world, task, report)
        except OSError as error:
            if error.strerror and not error.filename:  # a full disk names no file, and the model would get the blame
                error.filename = str(task.output)
            raise


@dataclass(frozen=True, kw_only=True)
class Conversion(Job):
    """Saves a model in another format."""

    frame: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    selection: Selection

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        return self.frame or 0, sorted(self.options.items()), self.selection

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        self.selection.prune(world, report.note, self.has_many)
        meshes = (obj.mesh for obj in world.objects if obj.mesh is not None)
        if not (any(len(mesh.points) for mesh in meshes) or world.lights or world.cameras or world.backdrop):
            raise ValueError("holds nothing to convert")
        save(world, task.output, frame=self.frame, limits=self.loading.get("limits"), report=report, **self.options)
