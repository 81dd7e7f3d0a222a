"""The kernels that morph and skin points. Each point is four lanes: x, y, z and one to spare."""

from collections.abc import Sequence

from engine3d.jit.control import Variable, continue_if, loop, when
from engine3d.jit.functions import clamp, cross, dot, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, shuffle
from engine3d.jit.memory import Span, Struct, fill
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.deforming import POINTS_AT_ONCE, WIDTHS
from engine3d.pipeline.tasks import claimed, row_holding
from engine3d.scene.mesh import LARGEST


def lay_out_joints(job: Struct) -> None:
    """Turn the palettes into columns of float32, and give each a matrix for normals: its cofactors."""
    for _ in claimed(job.tasks):
        for index in loop(0, job.joints.length):
            rows = job.palettes.after(12 * index)
            x, y, z, move = (Vector(*(rows[4 * row + column].to(FLOAT) for row in range(3))) for column in range(4))
            handedness = where(dot(x, cross(y, z)) < 0, -1.0, 1.0)
            cofactors = [cross(a, b) * handedness for a, b in ((y, z), (z, x), (x, y))]
            fill(job.joints[index], columns=_padded([x, y, z, move]), normal_columns=_padded(cofactors))


def _padded(columns: Sequence[Vector]) -> list[Lanes | float]:
    return [number for column in columns for number in (*column, 0.0)]


def deform_characters(job: Struct) -> None:
    """Fill in the characters' posed arrays: first the morphs are added, and then comes linear blend skinning."""
    with widened(4):
        for task in claimed(job.tasks):
            character = job.characters[row := row_holding(job.task_starts, task)]
            first = (task - job.task_starts[row]) * POINTS_AT_ONCE
            end = minimum(first + POINTS_AT_ONCE, character.point_count)
            for field in WIDTHS:
                with when(getattr(character.posed, field).length > 0):
                    _morph(job, character, field, first, end)
                    with when(character.joints.length > 0):
                        _skin(job, character, field, first, end)


def _morph(job: Struct, character: Struct, field: str, first: Lanes, end: Lanes) -> None:
    at_rest, posed, width = getattr(character.at_rest, field), getattr(character.posed, field), WIDTHS[field]
    for point in loop(first, end):
        posed.write(width * point, at_rest.read(width * point, width))
    for index in loop(0, character.morphs.length):
        weight, offsets = job.weights[character.first_weight + index].to(FLOAT), getattr(character.morphs[index], field)
        continue_if((weight == 0) | (offsets.length == 0))
        for point in loop(first, end):
            _write(posed, width * point, posed.load_three(width * point) + offsets.load_three(3 * point) * weight)


def _skin(job: Struct, character: Struct, field: str, first: Lanes, end: Lanes) -> None:
    posed, width, palette = getattr(character.posed, field), WIDTHS[field], job.joints.after(character.first_joint)
    joints, weights, influences = character.joints, character.joint_weights, character.influences
    for point in loop(first, end):
        (x, y, z), blend = posed.vector(width * point), Variable(0.0)
        for influence in loop(point * influences, (point + 1) * influences):
            joint = palette[joints[influence].as_index()]
            columns = joint.normal_columns if field == "normals" else joint.columns
            moved = columns.load(0) * x + columns.load(12) if field == "points" else columns.load(0) * x
            blend.value += (moved + columns.load(4) * y + columns.load(8) * z) * weights[influence]
        _write(posed, width * point, blend.value)


def _write(numbers: Span, index: Lanes, vector: Lanes) -> None:
    """The later stages trust every number to be finite."""
    finite = clamp(vector, -LARGEST, LARGEST).value
    numbers.write(index, shuffle(finite, finite, range(3)))
