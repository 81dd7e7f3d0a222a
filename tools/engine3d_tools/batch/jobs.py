"""What a worker does with one model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine3d import TWorld
from engine3d_formats import Report, load, save
from engine3d_formats.report import printable
from engine3d_tools.batch.planning import Task
from engine3d_tools.failures import cause_of


@dataclass(frozen=True)
class Outcome:
    """How one model of a batch fared. Its lines are safe to print."""

    source: Path
    output: Path
    error: str | None = None
    """Why it failed, if it did."""
    remarks: tuple[str, ...] = ()
    """What was skipped or could not be kept."""
    resumed: bool = False
    """Whether an earlier run had done it."""


def failure(task: Task, error: BaseException) -> Outcome:
    """Return the outcome of a task that ended in `error`, as a line that starts with the model's name."""
    cause, name = cause_of(error), printable(str(task.source))
    return Outcome(task.source, task.output, cause if cause.startswith(f"{name}: ") else f"{name}: {cause}")


@dataclass(frozen=True, kw_only=True)
class Job:
    """Loads a model and makes something of it. Called with a task, it returns an outcome, and never raises."""

    loading: Mapping[str, Any] = field(default_factory=dict)
    """The keywords for `load`."""

    def files(self, output: Path) -> list[Path]:
        """Return the files that are written for one output."""
        return [output]

    def finished(self, task: Task) -> bool:
        """Tell whether an earlier run has done this task, since the model last changed."""
        try:
            changed = task.source.stat().st_mtime
            return all(file.is_file() and file.stat().st_mtime >= changed for file in self.files(task.output))
        except OSError:
            return False

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        raise NotImplementedError

    def __call__(self, task: Task) -> Outcome:
        """Do one task."""
        report = Report(task.source)
        try:
            world = load(task.source, report=report, **self.loading)
            self._write(world, task, report)
        except Exception as error:
            return failure(task, error)
        folder = str(task.source).removesuffix(task.source.name)  # a report gives only the name, which others may share
        remarks = filter(None, [task.remark, *(folder + line for line in report.lines())])
        return Outcome(task.source, task.output, remarks=tuple(map(printable, remarks)))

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

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        save(world, task.output, frame=self.frame, limits=self.loading.get("limits"), report=report, **self.options)
