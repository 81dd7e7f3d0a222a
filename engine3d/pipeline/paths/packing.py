"""The kernels that put a shape's faces into boxes for a tree, and into its leaves."""

import math

from engine3d.jit.control import Scalar, loop, repeat_while
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.trees import FACES_AT_ONCE, LEAVES_AT_ONCE, MARK, PACKED, PADDING
from engine3d.pipeline.paths.faces import triples_at, vertices_of
from engine3d.pipeline.tasks import claimed, row_holding

_SLACK = 2.0**-17  # of a face's size times its coordinates


def _corners(job: Struct, row: Lanes, number: Lanes) -> list[Vector]:
    shape, scale = job.shapes[row].shape, job.shapes[row].scale.to(FLOAT)
    return [each * scale for each in triples_at(shape.vertices.position, vertices_of(shape, number - job.starts[row]))]


def box_faces(job: Struct) -> None:
    """Fill in the boxes."""
    for task in claimed(job.tasks):
        row = Scalar(row_holding(job.starts, first := task * FACES_AT_ONCE))
        for number in loop(first, minimum(first + FACES_AT_ONCE, job.boxes.length)):
            for _ in repeat_while(lambda: number >= job.starts[row.value + 1]):  # noqa: B023
                row.value += 1
            corners = _corners(job, row.value, number)
            low, high = minimum(*corners) - PADDING, maximum(*corners) + PADDING
            fill(job.boxes[number], low=low, high=high, number=number | MARK, spare=0.0)


def pack_faces(job: Struct) -> None:
    """Fill in a pack for each leaf. No ray gets within the slack of an empty place."""
    for task in claimed(job.tasks):
        for leaf in loop(task * LEAVES_AT_ONCE, minimum((task + 1) * LEAVES_AT_ONCE, job.packs.length)):
            pack, numbers = job.packs[leaf], job.leaves.after(PACKED * leaf)
            row = row_holding(job.starts, numbers[0])
            for place in loop(0, PACKED):
                is_there = numbers[place] >= 0
                corners = _corners(job, row, number := where(is_there, numbers[place], numbers[0]))
                for index, part in enumerate(part for corner in corners for part in corner):
                    pack.corners[PACKED * index + place] = part
                low, high = minimum(*corners), maximum(*corners)
                slack = _SLACK * maximum(*(high - low)) * maximum(*high, *-low)
                pack.slack[place], pack.faces[place] = where(is_there, slack, -math.inf), number - job.starts[row]
