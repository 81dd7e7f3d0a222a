"""How linear light is shown."""

from engine3d.jit.memory import struct

TONE = struct(exposure="f4", neutral="i4")  # without the neutral curve, light above 1 is cut off
