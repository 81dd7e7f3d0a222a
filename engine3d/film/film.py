"""A world seen through a camera over time."""

import base64
import builtins
import io
import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from engine3d import checks
from engine3d.atomic import replacing
from engine3d.film import numbered, reels
from engine3d.film.fingerprints import fingerprint, own_modes
from engine3d.film.progress import progress_bar
from engine3d.film.turntable import circling
from engine3d.scene.world import TWorld
from engine3d.signatures import as_exif, film_signature, signature_of
from engine3d.views.camera import TCamera
from engine3d.views.fixed_view import TFixedView
from engine3d.views.picture import Picture

Map: TypeAlias = Callable[[Callable[[int], Any], Sequence[int]], Iterable[Any]]

_TURN_SECONDS = 4
_MOST_FRAMES = 10_000_000


def frames_of(world: TWorld, first: float | None = None, last: float | None = None, step: float = 1) -> list[float]:
    """Return the frames from `first` to `last` inclusive: by default the world's own or, if still, a turntable's."""
    start, end = world.frame_range()
    first = start if first is None else first
    if last is None:
        last = end if moves(world) else first + max(round(_TURN_SECONDS * world.fps) - 1, 0)
    steps = (last - first) / checks.named("step", checks.positive, step)
    if not 0 <= steps < _MOST_FRAMES:
        raise ValueError(f"frames {first:g} to {last:g} make {'no' if steps < 0 else 'too long a'} film")
    return [first + index * step for index in range(math.floor(steps + 1e-9) + 1)]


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
    """

    def __init__(
        self,
        world: TWorld,
        camera: TCamera | TFixedView | None = None,
        *,
        frames: Iterable[float] | None = None,
        turntable: bool | None = None,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        antialias: bool | int = True,
        shadows: bool | None = None,
        occlusion: bool = False,
    ) -> None:
        self.world, self.antialias = checks.named("world", checks.instance_of(TWorld), world), antialias
        self.shadows, self.occlusion = shadows, occlusion
        self.fps = checks.named("fps", checks.positive, world.fps if fps is None else fps)
        if isinstance(camera, TFixedView):
            camera = camera.camera
        checks.named("camera", checks.optional(checks.instance_of(TCamera)), camera)
        own_path = camera and camera.path and camera.path.frame_range
        if frames is None:
            span = (
                [frame + camera.path_offset for frame in own_path] if camera and own_path and not moves(world) else ()
            )
            frames = frames_of(world, *span)
        self.frames = _listed(frames)
        self.turntable = not (moves(world) or own_path) if turntable is None else turntable
        sized: dict[str, Any] = {} if size is None else {"size": size}
        if camera is None and self.turntable:
            camera = circling(world, TCamera.framing(world, **sized), self.frames)
        elif camera is None:
            camera = next(iter(world.cameras.values()), None) or TCamera.framing(world, frames=self.frames, **sized)
        self.camera = camera.replace(**sized)
        still = not self.turntable and all(node.path is None for node in self.camera.lineage())
        self._fixed = TFixedView(self.camera.at(0)) if still else None

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> Picture:
        frame = self.frames[index]
        view = self._fixed or self.camera
        if self.turntable:
            view = self.camera.at(frame)
            view.orbit(view.azimuth + self._turn(index))
        return view.render(self.world, frame, antialias=self.antialias, shadows=self.shadows, occlusion=self.occlusion)

    def __iter__(self) -> Iterator[Picture]:
        return (self[index] for index in range(len(self)))

    def save(
        self, path: str | os.PathLike[str], *, resume: bool = False, progress: bool = True, map: Map = builtins.map
    ) -> None:
        """Write a .gif, .webp or .mp4 file or, to a folder, numbered PNGs. Each file appears whole or not at all.

        In a folder, an older film's frames are replaced or deleted, but no other picture is. `resume` keeps the files
        that would come out the same. `map` draws the frames: give it that of a `Batch` to share them out.
        """
        output = Path(path)
        if reels.is_folder(output):
            self._save_numbered(output, resume, map, progress)
            return
        reel = reels.reel_for(output, transparent=self.world.background is None)
        signature = film_signature(fingerprint(self._fingerprints(), self.fps))
        if not (resume and signature_of(output) == signature):
            with replacing(output) as scratch, scratch.open("wb") as file:
                self._record(reel, file, signature, map, progress)

    def files(self, path: str | os.PathLike[str]) -> list[Path]:
        """Return the files that `save` writes for `path`."""
        output = Path(path)
        return numbered.frame_files(output, len(self)) if reels.is_folder(output) else [output]

    def _save_numbered(self, folder: Path, resume: bool, map: Map, progress: bool) -> None:
        files = self.files(folder)
        signatures = [numbered.frame_signature(each, index) for index, each in enumerate(self._fingerprints())]
        wanted = [index for index, file in enumerate(files) if not (resume and signature_of(file) == signatures[index])]
        numbered.spare_strangers(files[index] for index in wanted)
        folder.mkdir(parents=True, exist_ok=True)
        with closing(self._draw(partial(self._png, signatures), wanted, map, progress)) as frames:
            for index, data in zip(wanted, frames, strict=True):
                with replacing(files[index]) as scratch:
                    scratch.write_bytes(data)
        numbered.remove_other_frames(folder, files)

    def _fingerprints(self) -> list[str]:
        """Return, for each picture, a digest of all that it depends on."""
        objects = self.world.objects
        modes = {obj.mode for obj in objects} | {material.mode for obj in objects for material in obj.materials}
        options = self.antialias, self.shadows, self.occlusion
        scene = fingerprint(self.world, self._fixed or self.camera, options, own_modes(modes))
        return [fingerprint(scene, frame, self._turn(index)) for index, frame in enumerate(self.frames)]

    def _turn(self, index: int) -> float:
        return 360 * index / len(self) if self.turntable else 0

    def _record(self, reel: reels.Reel, file: BinaryIO, signature: str, map: Map, progress: bool) -> None:
        with closing(self._draw(partial(self._developed, reel.develop), range(len(self)), map, progress)) as frames:
            reel.write(file, frames, len(self), self.fps, signature)

    def _draw(
        self, draw: Callable[[int], Any], indices: Sequence[int], map: Map, progress: bool
    ) -> Generator[Any, None, None]:
        with progress_bar("Filming", len(indices), progress) as advance:
            for frame in map(draw, indices):
                yield frame
                advance()

    def _developed(self, develop: Callable[[Picture], Any], index: int) -> Any:
        return develop(self[index])

    def _png(self, signatures: Sequence[str], index: int) -> bytes:
        return self[index].encode(exif=as_exif(signatures[index]))

    def _repr_html_(self) -> str:
        self._record(reels.REELS[".webp"], buffer := io.BytesIO(), "", builtins.map, progress=False)
        return f'<img alt="{self!r}" src="data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}">'

    def __repr__(self) -> str:
        return f"Film({len(self)} frames, {self.camera.size[0]} × {self.camera.size[1]}, {self.fps:g} fps)"
