"""The door to batches."""

import logging
import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from engine3d import checks
from engine3d.pipeline.threads import thread_count
from engine3d.progress import progress_bar
from engine3d.views.picture import image_format
from engine3d_formats.table import writer_for
from engine3d_tools.batch import receipts
from engine3d_tools.batch.cluster import Cluster
from engine3d_tools.batch.jobs import Conversion, Job, Outcome, failure
from engine3d_tools.batch.planning import Task, plan
from engine3d_tools.batch.rendering import PICTURE_FORMATS, Rendering
from engine3d_tools.failures import cause_of
from engine3d_tools.staging import Look
from engine3d_tools.staging.angles import ViewsLike
from engine3d_tools.staging.selection import Names, Selection
from engine3d_tools.stills.files import Album, measures_of
from engine3d_tools.stills.sitting import Sitting

Item = TypeVar("Item")
Result = TypeVar("Result")
Place: TypeAlias = str | os.PathLike[str]
Places: TypeAlias = Place | Iterable[Place]

_log = logging.getLogger("engine3d.batch")


def format_name(typed: str) -> str:
    """Return a format's name in lower case and without a dot, however it was typed."""
    return typed.lower().lstrip(".")


def _paths(places: Places) -> list[Path]:
    return [Path(place) for place in ([places] if isinstance(places, str | os.PathLike) else places)]


def _anchored(loading: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords for `load` with absolute folders, since a worker may stand in another."""
    return loading | {"texture_dirs": [folder.absolute() for folder in _paths(loading.get("texture_dirs", ()))]}


def _log_outcome(outcome: Outcome) -> None:
    """Log a job's remarks, and its error if it failed."""
    for remark in outcome.remarks:
        _log.warning(remark)
    if outcome.error:
        _log.error(outcome.error)


@dataclass(frozen=True)
class Batch:
    """Where and how work is run: on `executor` or, without one, in `jobs` local processes, by default one a core.

    `render`, `convert` and `animate` take model files or folders of them. With `to`, a format, `output` is a folder;
    without, it is the file for a single model. Each returns an `Outcome` a model, since a failure stops only its own.
    Their `loading` keywords, such as `up`, `animation` and `limits`, go to `load`.
    """

    executor: Executor | None = None
    jobs: int | None = None
    """With an executor, how many workers it has, if it is not a standard pool or a `Cluster`."""
    resume: bool = False
    """Whether to skip the outputs that an earlier run made from the same files with the same options."""
    progress: bool = True
    on_outcome: Callable[[Outcome], object] | None = _log_outcome
    """Called as each model is done. By default, failures and remarks go to the logger "engine3d.batch"."""

    def __post_init__(self) -> None:
        checks.named("executor", checks.optional(checks.instance_of(Executor)), self.executor)
        checks.named("jobs", checks.optional(checks.whole(1, 1 << 20)), self.jobs)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """Yield `work(item)` for each item, in order. `work`, with all that it refers to, goes to a worker once."""
        with closing(self._results(work, list(items), in_order=True)) as results:
            for _, result in results:
                if isinstance(result, Exception):
                    raise result
                yield result

    def render(
        self,
        models: Places,
        output: Place,
        to: str | None = None,
        *,
        look: Look | None = None,
        frame: float = 0,
        views: ViewsLike | None = None,
        sheet: bool = False,
        measures: Iterable[str] = (),
        **loading: Any,
    ) -> list[Outcome]:
        """Draw each model `to` "png", "jpg", "webp" or, if the `look` is traced, "hdr" or "exr".

        `measures` may name "depth", "ids" and "normals". `views` are as for `engine3d.render`, and are written as
        numbered files or as a `sheet`, with their cameras.
        """
        suffix = to and "." + checks.named("to", checks.one_of(*PICTURE_FORMATS), format_name(to))
        look, images = (look or Look()).with_files_read()
        look.check_format(image_format(Path(f"picture{suffix}" if suffix else output)))
        sitting = Sitting.of(look, frame, views)
        album = Album(measures_of(measures), len(sitting.angles), sheet)
        job = Rendering(sitting=sitting, album=album, loading=_anchored(loading))
        tasks = self._plan(job, models, output, suffix, images)
        is_alone = len(tasks) == 1 and self.executor is None  # or else the bar is that of the models
        return self._run(replace(job, progress=self.progress and is_alone), tasks, draws=True)

    def convert(
        self,
        models: Places,
        output: Place,
        to: str | None = None,
        *,
        frame: float | None = None,
        options: dict[str, Any] | None = None,
        hide: Names = (),
        only: Names = (),
        show_hidden: Names | bool = (),
        **loading: Any,
    ) -> list[Outcome]:
        """Save each model `to` a format such as "3dt". `frame` and the format's own `options` go to `save`.

        Objects are chosen as by a `Look`, and those left out are not written.
        """
        suffix = to and f".{format_name(to)}"
        writer_for(Path(f"model{suffix}" if suffix else output))
        selection = Selection(hide=hide, only=only, show_hidden=show_hidden)
        job = Conversion(frame=frame, options=options or {}, selection=selection, loading=_anchored(loading))
        return self._run(job, self._plan(job, models, output, suffix), draws=False)

    def animate(
        self,
        models: Places,
        output: Place,
        to: str | None = None,
        *,
        look: Look | None = None,
        frames: tuple[float | None, float | None] = (None, None),
        fps: float | None = None,
        turntable: bool = False,
        **loading: Any,
    ) -> list[Outcome]:
        """Film each model `to` "gif", "webp", "mp4", "png", "hdr" or "exr", from the first of `frames` to the last.

        The workers share the models or, if there is only one, its frames.
        """
        from engine3d.film.reels import is_folder, reel_for  # pictures and conversions start sooner without these
        from engine3d_tools.batch.filming import FILM_FORMATS, Filming

        to = to and checks.named("to", checks.one_of(*FILM_FORMATS), format_name(to))
        suffix = to and FILM_FORMATS[to]
        if not is_folder(example := Path(f"film{suffix}" if to else output)):
            reel_for(example)
        first, last = frames
        look, images = (look or Look()).with_files_read()
        if numbered := to if suffix == "" else None:
            look.check_format(numbered.upper())
        job = Filming(
            look=look,
            first=first,
            last=last,
            fps=fps,
            turntable=turntable,
            numbered=numbered,
            resume=self.resume,
            loading=_anchored(loading),
        )
        tasks = self._plan(job, models, output, suffix, images)
        if len(tasks) > 1:
            return self._run(job, tasks, draws=True)
        here = replace(self, executor=None, jobs=1)
        return here._run(replace(job, progress=self.progress, map=self.map), tasks, draws=True)

    def _plan(
        self, job: Job, models: Places, output: Place, suffix: str | None, spared: Sequence[Path] = ()
    ) -> list[Task]:
        sources, folder = _paths(models), Path(output)
        if self.executor is not None:  # its workers may stand in another folder
            sources, folder = [source.absolute() for source in sources], folder.absolute()
        if suffix is not None:
            if folder.exists() and not folder.is_dir():
                raise ValueError(f"{output}: is a file, where a folder is needed")
            folder.mkdir(parents=True, exist_ok=True)
        tasks = plan(sources, folder, suffix, job.files, spared)
        return [replace(task, receipt=receipts.read(task.output)) for task in tasks] if self.resume else tasks

    def _run(self, job: Job, tasks: Sequence[Task], draws: bool) -> list[Outcome]:
        job = replace(job, has_many=len(tasks) > 1).with_recipe()
        outcomes: dict[Task, Outcome] = {}
        with progress_bar("Models", len(tasks), self.progress) as advance:

            def finish(task: Task, outcome: Outcome) -> None:
                outcomes[task] = outcome = self._filed(outcome)
                advance()
                if self.on_outcome is not None:
                    self.on_outcome(outcome)

            for task in tasks:
                if task.refusal:  # which needs no worker
                    finish(task, job(task))
            left = [task for task in tasks if task not in outcomes]
            if draws and self.executor is None and self._workers(len(left)) > 1:
                from engine3d.pipeline.kernels import load_main_kernels

                load_main_kernels()  # or each worker would compile them
            with closing(self._results(job, left, in_order=False)) as results:
                for index, result in results:
                    finish(left[index], failure(left[index], result) if isinstance(result, Exception) else result)
        return [outcomes[task] for task in tasks]

    def _filed(self, outcome: Outcome) -> Outcome:
        """Keep an outcome's receipt. Workers do not, as the next run's may be on other machines."""
        try:
            if outcome.receipt:
                receipts.keep(outcome.output, outcome.receipt)
        except OSError as error:
            if self.resume:
                remark = f"{cause_of(error)}, so this run cannot be resumed; set ENGINE3D_CACHE_DIR to another folder"
                return replace(outcome, remarks=(*outcome.remarks, remark))
        return outcome

    def _workers(self, items: int) -> int:
        if self.executor is None:
            return min(self.jobs or thread_count(), items)
        known = self.executor.slots if isinstance(self.executor, Cluster) else getattr(self.executor, "_max_workers", 0)
        return self.jobs or known or thread_count()

    def _results(
        self, work: Callable[[Any], Any], items: Sequence[Any], in_order: bool
    ) -> Generator[tuple[int, Any], None, None]:
        workers = self._workers(len(items))
        if self.executor is None and workers <= 1:
            yield from enumerate(map(work, items))
            return
        from engine3d_tools.batch.sharing import Sharing

        with Sharing(work, items, self.executor, workers) as sharing:
            yield from sharing.results(in_order)
