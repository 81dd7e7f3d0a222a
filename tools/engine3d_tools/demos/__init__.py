"""The showpieces of `engine3d demo`. They are all computed, so they need no files."""

from collections.abc import Callable

from engine3d_tools.demos.effects import effects
from engine3d_tools.demos.orrery import orrery
from engine3d_tools.demos.swarm import swarm
from engine3d_tools.viewer import Exhibit

DEMOS: dict[str, Callable[[], Exhibit]] = {
    "orrery": lambda: Exhibit(orrery(), "orrery"),
    "effects": effects,
    "swarm": lambda: Exhibit(swarm(), "swarm"),
}
