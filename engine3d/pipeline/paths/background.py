"""The background as light, and colours that are to be shown as they are."""

from engine3d.jit.control import Variable, otherwise, when
from engine3d.jit.functions import clamp, dot, maximum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import unpack
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline import tone
from engine3d.pipeline.layout.environment import NORMAL_LENS
from engine3d.pipeline.layout.paths import HAS_BOUNCED, MIRRORED
from engine3d.pipeline.paths.camera import column_and_row
from engine3d.pipeline.paths.groups import Group
from engine3d.pipeline.paths.sky import light_in, place_in

_WHITE = 0.94  # what the neutral curve shows a light of 1 as


def light_shown_as(job: Struct, color: Vector) -> Vector:
    """Return the light that the exposure and the tone curve make a colour of. White would be endless, and is 1."""
    peak = maximum(*color, _WHITE)
    return tone.from_display(job.tone, color * lanes(where(job.tone.neutral != 0, _WHITE / peak, 1.0)))


def behind_shown_as(job: Struct, color: Vector) -> Vector:
    """Return the `behind` of a `FILM` that is developed to a colour. That is toned only if it may be a panorama."""
    is_toned = job.background.panorama.image.texels.length > 0
    return as_vector(where(is_toned, tone.from_display(job.tone, color), tone.linear(color)))


def faces_background(job: Struct, group: Group) -> Lanes:
    """Tell which paths have gone only through glass, and so would escape to the background, not to the sky."""
    return lanes(~group.has(MIRRORED) & (job.background.shows_through_glass != 0))


def background_for(job: Struct, group: Group) -> tuple[Vector, Vector]:
    """Return its linear light where the eye sees it directly, and through glass."""
    background, both = job.background, Variable((as_vector(0.0), as_vector(0.0)))
    with when(background.panorama.image.texels.length > 0):
        light = light_in(background.panorama, place_in(background.panorama, _panorama_direction(job, group)))
        both.value = light, light
    with otherwise(), when(background.transparent == 0):
        packed = Variable(background.color)
        with when(background.image.length > 0):
            packed.value = background.image[_image_pixel(job, group)]
        color, _ = unpack(packed.value)
        both.value = tone.linear(color), light_shown_as(job, color)
    direct, through = both.value
    return direct, through


def _panorama_direction(job: Struct, group: Group) -> Vector:
    """Parallel rays would all see one point of it, so they see it through a normal lens."""
    lens = job.camera.lens
    (right, down, _), (column, row) = _axes(lens), column_and_row(lens, group.path.pixel)
    spread = where(lens.orthographic != 0, 1 / (NORMAL_LENS * maximum(lens.width, lens.height)), 0.0)
    aside = right * (column + 0.5 - 0.5 * lens.width) + down * (row + 0.5 - 0.5 * lens.height)
    return as_vector(group.path.direction + aside * spread)


def _image_pixel(job: Struct, group: Group) -> Lanes:
    """An image lies at infinity, so a ray that glass has bent sees another pixel of it."""
    lens, direction = job.camera.lens, group.path.direction
    axes = _axes(lens)
    depth = maximum(dot(direction, axes[2]), 1e-6)

    def place(axis: int, size: Lanes) -> Lanes:
        projected = dot(direction, axes[axis]) / depth * lens.focal[axis] + lens.centre[axis] + 0.5
        return lanes(clamp(projected, 0.0, size - 1), INT)

    is_bent = group.has(HAS_BOUNCED) & (lens.orthographic == 0)
    return lanes(where(is_bent, place(1, lens.height) * lens.width + place(0, lens.width), group.path.pixel))


def _axes(lens: Struct) -> list[Vector]:
    return [Vector(*(part.to(FLOAT) for part in axis.vector())) for axis in (lens.right, lens.down, lens.forward)]
