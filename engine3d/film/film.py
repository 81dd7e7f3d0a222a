"""A world seen through a camera over time."""

import base64
import builtins
import io
import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from engine3d import checks
from engine3d.atomic import replacing
from engine3d.film import numbered, reels
from engine3d.film.fingerprints import fingerprint, own_modes
from engine3d.film.footage import pixels_in
from engine3d.film.laps import lap_of
from engine3d.film.noise import noise_key
from engine3d.film.turntable import circling
from engine3d.maths.arrays import Bytes
from engine3d.progress import progress_bar
from engine3d.scene.world import TWorld
from engine3d.signatures import UNKNOWN, film_signature, signature_of
from engine3d.views.camera import TCamera
from engine3d.views.fixed_view import TFixedView
from engine3d.views.picture import Picture, check_format
from engine3d.views.tracing import Tracing, TracingLike, as_tracing

Map: TypeAlias = Callable[[Callable[[int], Any], Sequence[int]], Iterable[Any]]

_TURN_SECONDS = 4
_MOST_FRAMES = 10_000_000
_ROOM_TO_MOVE = 0.2  # of the picture at each side, for motion that cannot be foreseen


def frames_of(world: TWorld, first: float | None = None, last: float | None = None, step: float = 1) -> list[float]:
    """Return the frames from `first` to `last` inclusive: by default the world's own or, if still, a turntable's.

    A motion that comes round gets frames spread evenly over one lap, without its end, which is its start again.
    """
    lap = lap_of(world) if first is None and last is None else None
    start, end = lap or world.frame_range()
    first = start if first is None else first
    if last is None:
        last = end if moves(world) else first + max(round(_TURN_SECONDS * world.fps) - 1, 0)
    steps = (last - first) / checks.named("step", checks.positive, step)
    if not 0 <= steps < _MOST_FRAMES:
        raise ValueError(f"frames {first:g} to {last:g} make {'no' if steps < 0 else 'too long a'} film")
    if lap:
        count = max(round(steps), 1)
        return [first + (last - first) * index / count for index in range(count)]
    return [first + index * step for index in range(math.floor(steps + 1e-9) + 1)]


def for_a_turn(world: TWorld, frames: list[float], fps: float) -> list[float]:
    """Return a world's own frames for a turntable. A short lap is played again and again, so that it does not whirl."""
    return frames * max(round(_TURN_SECONDS * fps / len(frames)), 1) if lap_of(world) else frames


def moves(world: TWorld) -> bool:
    """Tell whether a world has an animation to play."""
    first, last = world.frame_range()
    nodes = (*world.objects, *world.lights, *world.cameras.values())
    return last > first and (world.backdrop is not None or any(node.path is not None for node in nodes))


def _listed(frames: Iterable[float]) -> list[float]:
    # Elsewhere a pair is a first and a last frame. Taken as it stands, it would make a film of two pictures.
    if not isinstance(frames, Iterable) or (isinstance(frames, tuple) and len(frames) == 2):
        raise TypeError(f"frames must list every frame, as range(first, last + 1) or a list does, not {frames!r}")
    if not (listed := [checks.named("each frame", checks.number, frame) for frame in frames]):
        raise ValueError("a film needs at least one frame")
    return listed


class Film:
    """The pictures of `world` at each of `frames`, played at `fps`. They are drawn when asked for, and not kept.

    Without a `camera`, it uses the world's first; or, if there is none or on a `turntable`, one that frames the whole
    motion. On a turntable the camera goes once round its target, which is the default if nothing else moves.

    `on_frame` is called with the frame before each picture, and may change the world and the camera. A loop or a `save`
    calls it once for every frame, in order; an index calls it for that frame alone.

    `trace` is True, a number of samples or a `Tracing`, to path-trace the pictures. Unless `shadows` is given, it is
    the default of `TCamera.render` or `TCamera.trace`.
    """

    def __init__(
        self,
        world: TWorld,
        camera: TCamera | TFixedView | None = None,
        *,
        frames: Iterable[float] | None = None,
        on_frame: Callable[[Any], object] | None = None,
        turntable: bool | None = None,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        antialias: bool | int = True,
        shadows: bool | Literal["auto"] | None = "auto",
        occlusion: bool = False,
        trace: TracingLike = None,
    ) -> None:
        self.world, self.antialias = checks.named("world", checks.instance_of(TWorld), world), antialias
        self.trace, self.occlusion = as_tracing(trace), occlusion
        self.shadows = (True if self.trace else None) if shadows == "auto" else shadows
        self.fps = checks.named("fps", checks.positive, world.fps if fps is None else fps)
        if not (on_frame is None or callable(on_frame)):
            raise TypeError(f"on_frame must be a function that takes the frame, not {on_frame!r}")
        self._on_frame, self._stepped = on_frame, on_frame is not None
        if isinstance(camera, TFixedView):
            camera = camera.camera
        checks.named("camera", checks.optional(checks.instance_of(TCamera)), camera)
        own_path = camera and camera.path and camera.path.frame_range
        self.frames = self._own_frames(camera if own_path else None) if frames is None else _listed(frames)
        self.turntable = not (moves(world) or own_path or self._stepped) if turntable is None else turntable
        sized: dict[str, Any] = {} if size is None else {"size": size}
        if camera is None and not self.turntable:
            camera = next(iter(world.cameras.values()), None)
        view = camera.replace(**sized) if camera else self._framing(**sized)
        self.camera = camera if camera and self._stepped else view  # `on_frame` may move the one that it knows
        self._sized = {"size": view.size} if self._stepped else {}
        self._as_framed = None if camera else view.revision
        self._first_key = noise_key(view.at(0)) if self.trace else 0
        still = not self.turntable and all(node.path is None for node in view.lineage())
        self._fixed = TFixedView(view.at(0)) if still else None
        if self.turntable and frames is None and not self._stepped:
            self.frames = for_a_turn(world, self.frames, self.fps)

    def _own_frames(self, keyed_camera: TCamera | None) -> list[float]:
        if self._stepped and self.world.frames:
            return frames_of(self.world, *self.world.frames)
        if keyed_camera is None or moves(self.world):
            return frames_of(self.world)
        flight = TWorld(cameras={"": keyed_camera}, fps=self.world.fps)
        return frames_of(flight) if moves(flight) else [flight.frame_range()[0]]

    def _framing(self, **fields: Any) -> TCamera:
        camera = TCamera.framing(self.world, frames=(0,) if self.turntable else self.frames, **fields)
        if self.turntable:
            return circling(self.world, camera, self.frames)
        return camera.frame(self.world, self.frames, _ROOM_TO_MOVE) if self._stepped else camera

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> Picture:
        self._step(index)
        return self._picture(index)

    def __iter__(self) -> Iterator[Picture]:
        return (self[index] for index in range(len(self)))

    def _step(self, index: int) -> None:
        if self._on_frame is None:
            return
        frame = self.frames[index]
        try:
            self._on_frame(int(frame) if frame % 1 == 0 else frame)  # so that it can index an array
        except StopIteration as error:  # `map` would take it for the end of the film
            raise RuntimeError(f"on_frame ran out of values at frame {frame:g}") from error
        # The world may have been empty until now. A camera that anyone has moved stays where it was put.
        if index % len(self) == 0 and self.camera.revision is self._as_framed:
            framed = self._framing(**self._sized)
            self.camera.position, self.camera.target = framed.position, framed.target
            self._as_framed = self.camera.revision

    def _posed(self, index: int) -> TCamera:
        camera = self.camera.at(self.frames[index]).replace(**self._sized)
        return camera.orbit(camera.azimuth + self._turn(index)) if self.turntable else camera

    def _tracing(self, index: int) -> Tracing | None:
        if self.trace is None:
            return None
        return replace(self.trace, seed=self.trace.seed ^ self._first_key ^ noise_key(self._posed(index)))

    def _picture(self, index: int) -> Picture:
        frame, fixed = self.frames[index], self._fixed
        if tracing := self._tracing(index):
            return self._posed(index).trace(self.world, frame, **vars(tracing), shadows=self.shadows, progress=False)
        camera = self._posed(index) if self.turntable or self._stepped else self.camera
        if (
            fixed
            and self._stepped
            and (fixed.projection(), fixed.visibility) != (camera.projection(), camera.visibility)
        ):
            fixed, self._fixed = None, TFixedView(camera)  # it has moved, and may stay here
        view = fixed or camera
        return view.render(self.world, frame, antialias=self.antialias, shadows=self.shadows, occlusion=self.occlusion)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        to: str = "png",
        resume: bool = False,
        progress: bool = True,
        map: Map = builtins.map,
    ) -> None:
        """Write a .gif, .webp or .mp4 file or, to a folder, numbered PNGs. Each file appears whole or not at all.

        In a folder, an older film's frames are replaced or deleted, but no other picture is. `resume` keeps the files
        that would come out the same; with `on_frame`, only those in a folder. `map` draws the frames: give it that of a
        `Batch` to share them out. A traced film's frames can also go to a folder as linear light: `to` "hdr" or "exr".
        """
        if self._stepped and map is not builtins.map:
            raise ValueError("on_frame must run in this process, frame after frame, so its film cannot take a map")
        output, to = Path(path), checks.named("to", checks.one_of(*numbered.FRAME_FORMATS), to)
        if reels.is_folder(output):
            check_format(to.upper(), self.world.background is None, self.trace is not None)
            self._save_numbered(output, to, resume, map, progress)
            return
        if to != "png":
            raise ValueError(f"{to} frames need a folder, and {output} names a file")
        reel = reels.reel_for(output, transparent=self.world.background is None)
        signature = film_signature(UNKNOWN if self._stepped else fingerprint(self._fingerprints(), self.fps))
        if self._stepped or not (resume and signature_of(output) == signature):
            with closing(self._draw(partial(self._developed, reel.develop), range(len(self)), map, progress)) as frames:
                reel.save(output, frames, len(self), self.fps, signature)

    def files(self, path: str | os.PathLike[str], to: str = "png") -> list[Path]:
        """Return the files that `save` writes for `path`."""
        output = Path(path)
        return numbered.frame_files(output, len(self), to) if reels.is_folder(output) else [output]

    def _save_numbered(self, folder: Path, to: str, resume: bool, map: Map, progress: bool) -> None:
        files = self.files(folder, to)
        found = [signature_of(file) if resume else "" for file in files]
        if self._stepped:
            draw, wanted = partial(self._frame_if_changed, to, found), list(range(len(self)))
        else:
            signatures = [numbered.frame_signature(each, index) for index, each in enumerate(self._fingerprints())]
            draw = partial(self._frame, to, signatures)
            wanted = [index for index in range(len(self)) if found[index] != signatures[index]]
        numbered.spare_strangers(files[index] for index in wanted)
        folder.mkdir(parents=True, exist_ok=True)
        with closing(self._draw(draw, wanted, map, progress)) as frames:
            for index, data in zip(wanted, frames, strict=True):
                if data is not None:
                    with replacing(files[index]) as scratch:
                        scratch.write_bytes(data)
        numbered.remove_other_frames(folder, files)

    def _fingerprints(self) -> list[str]:
        """Return, for each picture of a film without `on_frame`, a digest of all that it depends on."""
        scene = self._fingerprint_through(self._fixed or self.camera)
        return [fingerprint(scene, frame, self._turn(index)) for index, frame in enumerate(self.frames)]

    def _fingerprint_through(self, view: TCamera | TFixedView) -> str:
        objects = self.world.objects
        modes = {obj.mode for obj in objects} | {material.mode for obj in objects for material in obj.materials}
        options = self.antialias, self.shadows, self.occlusion, self.trace, self._first_key
        return fingerprint(self.world, view, options, own_modes(modes))

    def _turn(self, index: int) -> float:
        return 360 * index / len(self) if self.turntable else 0

    def _draw(
        self, draw: Callable[[int], Any], indices: Sequence[int], map: Map, progress: bool
    ) -> Generator[Any, None, None]:
        with progress_bar("Filming", len(indices), progress) as advance:
            for frame in map(draw, indices):
                yield frame
                advance()

    def _developed(self, develop: Callable[[Bytes], Any], index: int) -> Any:
        return develop(pixels_in(self[index]))

    def _frame(self, to: str, signatures: Sequence[str], index: int) -> bytes | None:
        return numbered.as_frame(self[index], to, signatures[index])

    def _frame_if_changed(self, to: str, found: Sequence[str], index: int) -> bytes | None:
        """Step on, and draw unless the signature that was `found` is that of the world as it is now."""
        self._step(index)
        shown = fingerprint(self._fingerprint_through(self._posed(index)), self.frames[index])
        signature = numbered.frame_signature(shown, index)
        return None if signature == found[index] else numbered.as_frame(self._picture(index), to, signature)

    def _repr_html_(self) -> str:
        reel = reels.REELS[".webp"]
        reel.write(buffer := io.BytesIO(), (reel.develop(pixels_in(each)) for each in self), len(self), self.fps, "")
        return f'<img alt="{self!r}" src="data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}">'

    def __repr__(self) -> str:
        width, height = self._sized.get("size", self.camera.size)
        return f"Film({len(self)} frames, {width} × {height}, {self.fps:g} fps)"
