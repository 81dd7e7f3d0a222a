"""The tools for examining a model. They change its world, and take all that back at the end."""

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.modes.registry import find_mode
from engine3d_tools.staging.shape import box_through
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.inspection.cutter import Cutter
from engine3d_tools.viewer.inspection.mode_cycle import ModeCycle
from engine3d_tools.viewer.inspection.outline import Outline
from engine3d_tools.viewer.inspection.overrides import Overrides
from engine3d_tools.viewer.inspection.parts import Parts
from engine3d_tools.viewer.inspection.ruler import Ruler
from engine3d_tools.viewer.inspection.styling import Styling, Switches
from engine3d_tools.viewer.inspection.upright import UP_AXES, Upright


class Inspection:
    """One exhibit's tools."""

    switches: Switches
    modes: ModeCycle
    parts: Parts
    styling: Styling
    cutter: Cutter

    def __init__(self, exhibit: Exhibit, switches: Switches) -> None:
        world, overrides = exhibit.world, Overrides()
        self._exhibit, self._overrides, self.switches = exhibit, overrides, switches
        self._box: Floats = np.array([-np.ones(3), np.ones(3)])
        self._boxed: object = None
        self.modes = ModeCycle(world, overrides)
        self.modes.impose(exhibit.look.mode and find_mode(exhibit.look.mode).name)
        self.upright, self.parts = Upright(world, overrides), Parts(world, overrides, self.modes)
        self.upright.stand(switches.up)
        by_name = "layers" if exhibit.title.lower().endswith(".dxf") else "by name"
        self.outline = Outline(world, self.parts, by_name, self.upright.is_ours)
        self.styling, self.ruler = Styling(exhibit, overrides, switches), Ruler(world, self.upright)
        self.cutter = Cutter(world, overrides, self.upright, self.styling, self.box)

    def box(self) -> Floats:
        """Return the [lowest, highest] corner of what shows, through its motion; if nothing does, the last one."""
        world = self._exhibit.world
        if (hierarchy := world.pose().hierarchy) is not self._boxed:  # which is kept while objects only move
            box = box_through(world, self._exhibit.frames)
            self._box, self._boxed = self._box if box is None else box, hierarchy
        return self._box

    def next_up_axis(self, direction: int) -> None:
        """Stand the model on another side."""
        self.switches.up = UP_AXES[(UP_AXES.index(self.switches.up) + direction) % len(UP_AXES)]
        self.upright.stand(self.switches.up)

    def next_mode(self, direction: int) -> None:
        """Impose the next shading mode."""
        self.modes.step(direction)
        self.styling.repaint()

    def take_over(self, earlier: "Inspection") -> None:
        """Go on from where the user was with an earlier version of the same world."""
        self.modes.impose(earlier.modes.name)
        self.parts.take_over(earlier.parts)
        self.outline.take_over(earlier.outline)
        self.cutter.take_over(earlier.cutter)
        self.styling.repaint()

    def restore(self) -> None:
        """Leave the world as it was."""
        self.upright.stand("z")
        self._overrides.lift_all()
