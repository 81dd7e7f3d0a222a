"""The path tracer's kernels: each one's name, the function that is traced for it, and its structs."""

from collections.abc import Callable
from functools import partial

from engine3d.jit.compiler import Layouts
from engine3d.pipeline.layout.exposure import EXPOSURE, SOUNDING_JOB
from engine3d.pipeline.layout.film import DEVELOPING_JOB
from engine3d.pipeline.layout.paths import PROBE, WAVE
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.trees import FACES_JOB, SCENE_TREE, SHAPE_TREE
from engine3d.pipeline.paths.building import build_trees
from engine3d.pipeline.paths.developing import develop, split_film
from engine3d.pipeline.paths.emitters import list_emitters
from engine3d.pipeline.paths.escapes import escape
from engine3d.pipeline.paths.filtering import measure_noise, pool_noise, smooth
from engine3d.pipeline.paths.ground import darken_ground
from engine3d.pipeline.paths.packing import box_faces, pack_faces
from engine3d.pipeline.paths.point import find_alpha, find_glow, find_tint
from engine3d.pipeline.paths.scattering import scatter
from engine3d.pipeline.paths.shadows import cast_shadows
from engine3d.pipeline.paths.sounding import sound_media
from engine3d.pipeline.paths.unlit import end_unlit
from engine3d.pipeline.paths.waves import follow_paths

PATH_KERNELS: dict[str, tuple[Callable[..., None], Layouts]] = {
    **{f"path {finish}": (partial(scatter, finish), (EXPOSURE, WAVE)) for finish in ("layered", "glossy", "matte")},
    "path": (follow_paths, (EXPOSURE,)),
    "path shadow": (cast_shadows, (EXPOSURE, WAVE)),
    "path unlit": (end_unlit, (EXPOSURE, WAVE)),
    "path escape": (escape, (EXPOSURE, WAVE)),
    "path ground": (darken_ground, (EXPOSURE, WAVE)),
    "path alpha": (find_alpha, (EXPOSURE, SURFACE, PROBE)),
    "path tint": (find_tint, (EXPOSURE, SURFACE, PROBE)),
    "path glow": (find_glow, (EXPOSURE, SURFACE, PROBE)),
    "face boxing": (box_faces, (FACES_JOB,)),
    **{kind.kernel: (partial(build_trees, kind), (kind.job,)) for kind in (SCENE_TREE, SHAPE_TREE)},
    "face packing": (pack_faces, (FACES_JOB,)),
    "media sounding": (sound_media, (SOUNDING_JOB,)),
    "emitter listing": (list_emitters, (EXPOSURE,)),
    "developing": (develop, (DEVELOPING_JOB,)),
    "film splitting": (split_film, (DEVELOPING_JOB,)),
    "noise measuring": (measure_noise, (DEVELOPING_JOB,)),
    "noise pooling": (pool_noise, (DEVELOPING_JOB,)),
    "noise smoothing": (smooth, (DEVELOPING_JOB,)),
}
