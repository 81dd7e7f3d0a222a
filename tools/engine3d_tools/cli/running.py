"""Running a batch as a command."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from engine3d_tools.batch import Batch, Cluster, Outcome
from engine3d_tools.cli.messages import say


def format_in_folder(models: Sequence[Path], output: str, to: str | None, default: str | None) -> str | None:
    """Return the format of the files if `output` stands for a folder, and None if it is the one file to write."""
    if names_folder(output):
        if not (to or default):
            raise click.BadParameter("a folder needs --to, to name the format", param_hint="--output")
        return to or default
    if strays := [model for model in models if len(models) > 1 and not model.exists()]:  # as from `--hide a b`
        raise click.UsageError(f"there is no file {str(strays[0])!r}, and an option takes one value at a time")
    if len(models) > 1 or models[0].is_dir() or (to and Path(output).suffix.lower() != f".{to}"):
        raise click.BadParameter(f"this needs a folder, and {output!r} names a file", param_hint="--output")
    return None


def names_folder(output: str) -> bool:
    """Tell whether an output, as it was typed, is a folder."""
    return output.endswith(("/", os.sep)) or Path(output).is_dir() or not Path(output).suffix


@contextmanager
def batch_of(jobs: int | None, scheduler: str | None, resume: bool) -> Iterator[Batch]:
    """Yield the batch that these options ask for. Each model is reported as it ends; a failure sets the exit code."""
    outcomes: list[Outcome] = []

    def tell(outcome: Outcome) -> None:
        outcomes.append(outcome)
        for remark in outcome.remarks:
            say(remark)
        if outcome.error:
            say(outcome.error)

    with ExitStack() as stack:
        cluster = None if scheduler is None else Cluster(scheduler)
        if cluster is not None:
            stack.callback(cluster.shutdown, cancel_futures=True)
            if not cluster.slots:
                say(f"waiting for workers to join {scheduler}")
        yield Batch(cluster, jobs, resume, on_outcome=tell)
    failed, resumed = sum(bool(each.error) for each in outcomes), sum(each.resumed for each in outcomes)
    if len(outcomes) > 1 or resumed:
        counts = {"written": len(outcomes) - failed - resumed, "there already": resumed, "failed": failed}
        say(", ".join(f"{count} {what}" for what, count in counts.items() if count))
    if failed:
        raise click.exceptions.Exit(1)
