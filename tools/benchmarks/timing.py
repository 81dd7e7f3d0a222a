"""Timing side by side, and holding the result against a target."""

import argparse
import time
from collections.abc import Callable, Iterable

import numpy as np


def processor_seconds(work: Callable[[], object]) -> float:
    """Return the processor time that `work` takes."""
    start = time.process_time()
    work()
    return time.process_time() - start


def turn_about(*renderers: Callable[[int], object], frames: int = 30) -> list[float]:
    """Return each renderer's median seconds for a frame. They take turns, so that noise hits all alike."""
    seconds = np.empty((frames + 1, len(renderers)))
    for frame in range(frames + 1):
        for column, render in enumerate(renderers):
            start = time.perf_counter()
            render(frame)
            seconds[frame, column] = time.perf_counter() - start
    return list(np.median(seconds[1:], axis=0))  # frame 0 pays for compiling


def holds(what: str, first: float, second: float, *, least: float = 0, most: float = np.inf, unit: str = "ms") -> bool:
    """Print two times in seconds, or two sizes in bytes, and tell whether their ratio meets its target."""
    scale, ratio = {"ms": 1e3, "MB": 1e-6}[unit], first / second
    target = f"at least {least:g}" if least else f"at most {most:g}"
    met = least <= ratio <= most
    print(
        f"{what}: {first * scale:.2f} / {second * scale:.2f} {unit} = {ratio:.2f} ({target}){'' if met else ' MISSED'}"
    )
    return met


def ratio_options(description: str | None, names: Iterable[str]) -> argparse.ArgumentParser:
    """Return the options of a benchmark against a peer: which cases to run, and the least ratios."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", default=list(names))
    parser.add_argument("--each", type=float, default=0, help="least ratio on every case")
    parser.add_argument("--mean", type=float, default=0, help="least geometric mean")
    return parser


def exit_code(ratios: dict[str, float], wrong: list[str], peer: str, least: argparse.Namespace) -> int:
    """Print the ratios against a peer. Return 1 if a picture was wrong or a ratio is too low."""
    mean = np.exp(np.log(list(ratios.values())).mean())
    each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    print(f"{mean:.2f}x {peer} ({each})" + (f"; wrong picture: {', '.join(wrong)}" if wrong else ""))
    return int(bool(wrong) or mean < least.mean or min(ratios.values()) < least.each)
