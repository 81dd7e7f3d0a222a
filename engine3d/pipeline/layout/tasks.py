"""The counter by which threads share work out."""

from engine3d.jit.memory import struct

TASKS = struct(next=("i8", 1), count="i8")
