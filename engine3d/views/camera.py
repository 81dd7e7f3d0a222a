"""The moving view: its lens, and the pictures that it takes."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.maths.aiming import aim_rows
from engine3d.maths.arrays import Floats, Vector
from engine3d.scene.distortion import Distortion
from engine3d.scene.node import Node
from engine3d.scene.objects import T3DObject
from engine3d.scene.projection import Projection
from engine3d.scene.record import Field
from engine3d.scene.world import TWorld
from engine3d.views import opencv
from engine3d.views.framing import fit
from engine3d.views.steering import Steered
from engine3d.views.tracing import Tracing

if TYPE_CHECKING:
    from engine3d.views.picture import Picture

LARGEST_SIDE = 32768
_SMALLEST = 1 / checks.LARGEST
_NEAR_SHARE = 1e-6  # of the distance to the target; depth is kept as 1/z, so a tiny near plane costs no precision
_side = checks.whole(1, LARGEST_SIDE)


def _size(value: tuple[int, int]) -> tuple[int, int]:
    checks.numbers_of(value, 2)
    width, height = map(_side, value)
    return width, height


@cache
def _renderer() -> Callable[..., "Picture"]:
    """Import the renderer on first use: building, loading and converting do without it."""
    from engine3d.views.rendering import take_picture

    return take_picture


def _pair(value: Vector) -> tuple[float, float]:
    x, y = checks.numbers_of(value, 2)
    return x, y


class TCamera(Steered):
    """A view from `position` towards `target`, with Z up, rolled so that up tips `roll` degrees to the left.

    `fov` is the vertical angle. With `ortho_height`, the height of the view in world units, it is orthographic.
    `size` is (width, height) in pixels. Nothing is cut off unless the depths `near` or `far` are set. `visibility` is
    "z_buffer" or "z_sort". `shift` moves the picture's centre right and down, as shares of its size, and
    `pixel_aspect` is a pixel's width over its height. In perspective, `distortion` holds OpenCV's coefficients, and
    `skew` is its K[0, 1] / K[0, 0]. If the camera is `mounted`, the Z that is up is its parent's.
    Children of a camera see X right and Y up, and look along -Z.
    """

    fov = Field(checks.between(0, 180, ends=False))
    ortho_height = Field(checks.optional(checks.positive))
    size = Field(_size)
    near = Field(checks.optional(checks.positive))
    far = Field(checks.optional(checks.positive))
    visibility = Field(checks.one_of("z_buffer", "z_sort"))
    shift = Field(_pair)
    pixel_aspect = Field(checks.positive)
    skew = Field(checks.between(-1, 1))
    distortion = Field(opencv.coefficients)

    def __init__(
        self,
        position: Vector = (0.0, -5.0, 0.0),
        target: Vector = (0.0, 0.0, 0.0),
        *,
        roll: float = 0.0,
        fov: float = 50.0,
        ortho_height: float | None = None,
        size: tuple[int, int] = (800, 600),
        near: float | None = None,
        far: float | None = None,
        visibility: str = "z_buffer",
        shift: Vector = (0.0, 0.0),
        pixel_aspect: float = 1.0,
        skew: float = 0.0,
        distortion: ArrayLike | None = (),
        matrix: ArrayLike | None = None,
        name: str = "",
        parent: Node | None = None,
        target_parent: Node | None = None,
        mounted: bool = False,
        path: TPath | None = None,
        path_offset: float = 0.0,
    ) -> None:
        self._fill(TCamera.__init__, locals())
        if matrix is not None:
            self._start_at(matrix, TCamera.__init__)

    @classmethod
    def from_opencv(
        cls,
        intrinsics: ArrayLike,
        rotation: ArrayLike = (0, 0, 0),
        translation: ArrayLike = (0, 0, 0),
        *,
        size: tuple[int, int],
        **fields: Any,
    ) -> Self:
        """Make a camera from OpenCV's 3 × 3 matrix K and the pose `x_camera = rotation · x_world + translation`.

        `rotation` is a 3 × 3 matrix or a Rodrigues vector. What OpenCV projects to (u, v) is drawn at the centre of
        the pixel in column u and row v. `fields` are the camera's, such as `distortion`, or a `parent` in whose
        space the pose is.
        """
        size = checks.named("size", _size, size)
        fields.setdefault("mounted", "parent" in fields)
        return cls(**opencv.camera_fields(intrinsics, rotation, translation, size), **fields)

    def to_opencv(self, frame: float = 0) -> tuple[Floats, Floats, Floats]:
        """Return (intrinsics, rotation matrix, translation), as `from_opencv` takes them. See also `distortion`."""
        return opencv.matrices_of(self.projection(frame))

    @classmethod
    def framing(
        cls,
        world: TWorld,
        *,
        azimuth: float = 35.0,
        elevation: float = 25.0,
        frames: Iterable[float] = (0,),
        orthographic: bool = False,
        **fields: Any,
    ) -> Self:
        """Make a camera that shows all of `world`, at all of `frames`, from the side given."""
        lens: dict[str, Any] = {"fov": 35.0, "ortho_height": 1.0 if orthographic else None}
        camera = cls(**lens | fields)
        return camera.orbit(azimuth, elevation, camera.roll).frame(world, frames)

    def frame(self, world: TWorld, frames: Iterable[float] = (0,), margin: float = 0.06) -> Self:
        """Move, without turning, until `world` fills the picture but for the share `margin` at each side."""
        checks.named("world", checks.instance_of(TWorld), world)
        axes, lens = self.axes, self.replace(path=None).projection()
        if fitted := fit(world, frames, lens, checks.named("margin", checks.between(0, 0.49), margin)):
            eye, distance, height = fitted
            self._look(eye, eye + axes[2] * distance, axes[0])
            self.ortho_height = self.ortho_height and height
        return self

    def keyed(self, frame: float) -> dict[str, Any]:
        """Return the values that the path gives this camera at `frame`. A curve may overshoot; the values do not."""
        values = super().keyed(frame)
        return values | ({"fov": min(max(values["fov"], 1e-3), 179.0)} if "fov" in values else {})

    def projection(self, frame: float = 0) -> Projection:
        """Return the mapping from the world to pixels at `frame`."""
        posed = self.at(frame) if self.path or self.anchors() else self
        if posed is self and self.position == self.target:
            raise ValueError(f"the camera looks nowhere: its position and target are both {self.position}")
        if self.near and self.far and self.near >= self.far:
            raise ValueError(f"near ({self.near:g}) must be less than far ({self.far:g})")
        width, height = self.size
        ahead = [end - start for start, end in zip(posed.position, posed.target, strict=True)]
        right, up, forward = aim_rows(ahead, posed.roll)
        focal = height / max(self.ortho_height or 2 * math.tan(math.radians(posed.fov) / 2), _SMALLEST)
        distorts = self.ortho_height is None and (self.skew or any(self.distortion))
        return Projection(
            eye=posed.position,
            axes=(right, (-up[0], -up[1], -up[2]), forward),
            size=self.size,
            focal=(focal / self.pixel_aspect, focal),
            centre=(width * (0.5 + self.shift[0]), height * (0.5 + self.shift[1])),
            orthographic=self.ortho_height is not None,
            near=self.near or max(_NEAR_SHARE * (math.hypot(*ahead) or 1.0), _SMALLEST),
            far=self.far or math.inf,
            distortion=Distortion.of(self.distortion, self.skew) if distorts else None,
        )

    def project(self, points: ArrayLike, frame: float = 0) -> Floats:
        """Return (..., 3) x, y and depth for world points. The top left pixel's centre is (0.5, 0.5)."""
        return self.projection(frame).project(points)

    def unproject(self, x: ArrayLike, y: ArrayLike, depth: ArrayLike, frame: float = 0) -> Floats:
        """Return the (..., 3) world points at picture positions (x, y) and `depth`: the inverse of `project`."""
        return self.projection(frame).unproject(x, y, depth)

    def pick(self, world: TWorld, x: float, y: float, frame: float = 0) -> T3DObject | None:
        """Return the object seen in the pixel at column `x` and row `y`, or None."""
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            return None
        from engine3d.views.rendering import pick

        return pick(world, frame, self.projection(frame), self.visibility, int(x), int(y))

    def render(
        self,
        world: TWorld,
        frame: float = 0,
        *,
        antialias: bool | int = False,
        shadows: bool | None = None,
        occlusion: bool = False,
    ) -> "Picture":
        """Draw `world` at `frame`. `antialias` is the samples along a pixel's side: 1, 2, 4 (also True) or 8.

        `shadows` overrules the lights' own flags. `occlusion` dims the light from all round in creases and contacts.
        """
        return _renderer()(world, frame, self.projection(frame), self.visibility, antialias, shadows, occlusion)

    def trace(
        self,
        world: TWorld,
        frame: float = 0,
        *,
        samples: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        bounces: int = Tracing.bounces,
        aperture: float | str = 0.0,
        focus: float | tuple[int, int] | None = None,
        denoise: bool = True,
        shadows: bool | None = True,
        progress: bool = True,
    ) -> "Picture":
        """Path-trace `world` at `frame`: with true reflection, refraction, soft shadows and bounced light.

        It stops at `samples` for each pixel or after `seconds`, whichever comes first; with neither, at 64 samples.
        A path has at most so many `bounces`. A lens as wide as `aperture`, which may be a share such as "3%", blurs all
        but `focus`: a depth or a pixel, by default the target. `denoise` filters the colours, but never `linear`. With
        `shadows=None`, only the lights that ask for shadows cast them.
        """
        from engine3d.views.photograph import Photograph

        tracing = Tracing(samples, seconds, seed, bounces, aperture, focus, denoise)
        return Photograph(self, world, frame, tracing, shadows).taken(progress)

    def __repr__(self) -> str:
        return f"TCamera({self.position}, {self.target}, fov={self.fov:g}, size={self.size})"
