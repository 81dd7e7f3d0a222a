"""Work for workers, in a module that they can import."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from engine3d.pipeline.threads import thread_count


class Traveller:
    """Adds its process's id to a log whenever it is unpickled."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        vars(self).update(state)
        with self.log.open("a") as log:
            print(os.getpid(), file=log)

    def __call__(self, item):
        time.sleep(0.005)
        return item * item


@dataclass
class Fatal:
    """Does `work`, but kills its process at the item `victim`: once if there is a `grave` to mark, else always."""

    work: object
    victim: object
    grave: Path | None = None

    def __call__(self, item):
        if item == self.victim and not (self.grave and self.grave.exists()):
            if self.grave:
                self.grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return self.work(item)


def threads_here(_):
    return thread_count()
