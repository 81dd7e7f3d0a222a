"""Judging a world's light, and the background that suits it, from small pictures of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine3d import Gradient, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d_tools.staging.shape import spread

DUSK = Gradient("#3b4454", "#171a21")
LUMA = np.array([0.299, 0.587, 0.114])

# In order of preference: dusk shows all but dark models, and those get mist or, beside white parts, slate.
_BACKGROUNDS = (DUSK, Gradient("#f1f3f7", "#b9c0cc"), Gradient("#7f8a9c", "#5b6474"))
_PROOF_SIDE, _SAMPLES = 128, 4
_RIG_AMBIENT = 0.25


def light_with_rig(world: TWorld) -> None:
    """Replace a world's lights with those that follow the camera."""
    world.lights, world.default_lights, world.ambient = [], True, _RIG_AMBIENT


def too_dark(world: TWorld, camera: TCamera, frames: Sequence[float], may_be_dim: bool, traced: bool = False) -> bool:
    """Tell whether the world's own light is much worse than the rig's. A view that was asked for may be meant dim."""
    if world.default_lights and not world.lights:
        return not may_be_dim and max(world.ambient) < _RIG_AMBIENT
    light_with_rig(rigged := world.replace())
    own, lit = shades(world, camera, frames, traced), shades(rigged, camera, frames)
    least, most_dark = (0.15, 0.9) if may_be_dim else (0.5, 0.25)
    return bool(np.count_nonzero(own < least * lit) > most_dark * len(lit))


def best_background(world: TWorld, camera: TCamera, frames: Sequence[float], framed: bool) -> Gradient:
    """Return the first background that nearly as much of the model stands out from as from any."""
    seen = shades(world, camera, frames)
    lost = [np.count_nonzero(np.abs(seen - LUMA @ each.middle) < 0.2) for each in _BACKGROUNDS]
    slack = 0.2 if framed else 0.6  # a file's own view was composed against black
    return _BACKGROUNDS[np.flatnonzero(np.array(lost) <= min(lost) + slack * len(seen))[0]]


def shades(world: TWorld, camera: TCamera, frames: Sequence[float], traced: bool = False) -> Floats:
    """Return the brightness of the model's pixels, in small pictures of it."""
    small, bare = shrunk(camera, _PROOF_SIDE), world.replace(background=None, backdrop=None, ground=None)
    proofs = [small.render(bare, frame) for frame in spread(frames)]
    trace = partial(small.trace, bare, samples=_SAMPLES, shadows=None, progress=False)
    pairs = zip(proofs, map(trace, spread(frames)) if traced else proofs, strict=True)
    return np.concatenate([shown.color[proof.alpha > 0] @ LUMA / 255 for proof, shown in pairs])


def shrunk(camera: TCamera, longer_side: int) -> TCamera:
    """Return a camera with the same view in fewer pixels."""
    width, height = (max(1, side * longer_side // max(camera.size)) for side in camera.size)
    return camera.replace(size=(width, height))
