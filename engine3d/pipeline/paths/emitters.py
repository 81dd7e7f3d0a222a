"""The kernel that lists the faces that glow."""

from engine3d.jit.control import Scalar, loop, when
from engine3d.jit.functions import cross, dot, minimum, sqrt
from engine3d.jit.lanes import DOUBLE, lanes
from engine3d.jit.memory import Struct, fill, local_array
from engine3d.pipeline.layout.exposure import EMITTERS_AT_ONCE
from engine3d.pipeline.layout.paths import PROBE
from engine3d.pipeline.layout.rays import GLOW_VARIES, SPOT
from engine3d.pipeline.paths.faces import Face
from engine3d.pipeline.paths.hits import ask_material
from engine3d.pipeline.paths.vectors import unit
from engine3d.pipeline.tasks import claimed, row_holding

_LEAST_SHARE = 0.02  # of its material's glow that a face is reckoned with, since one look at its map may miss a spark


def list_emitters(job: Struct) -> None:
    """Fill in each one's brightness, and all of its `EMITTER` but the density."""
    emitters, spot, probe = job.emitters, local_array(SPOT, 1)[0], local_array(PROBE, 1)[0]
    for task in claimed(job.tasks):
        for number in loop(task * EMITTERS_AT_ONCE, minimum((task + 1) * EMITTERS_AT_ONCE, emitters.faces.length)):
            row = row_holding(emitters.starts, number)
            fill(spot, instance=emitters.instances[row], face=number - emitters.starts[row], second=1 / 3, third=1 / 3)
            face, emitter = Face(job, spot), emitters.faces[number]
            radiance = face.instance.surface.physical.emissive.vector()
            to_second, to_third = face.edges()
            across = cross(to_second, to_third) * face.instance.handedness
            corner = face.instance.origin.vector() + face.offset_in_world(face.points[0])
            fill(emitter, corner=corner, normal=unit(across))
            fill(emitter, to_second=to_second, to_third=to_third, size=sqrt(0.5 * sqrt(dot(across, across))))
            fill(emitter, instance=spot.instance, face=spot.face, flags=face.flags, radiance=radiance)
            brightness = Scalar(dot(radiance, 1.0))
            with when(face.flags & GLOW_VARIES != 0):
                glow = ask_material(job, probe, job.stages.glow, spot, lanes(-1, DOUBLE)).vector()
                brightness.value = brightness.value * _LEAST_SHARE + dot(glow, 1.0)
            emitters.brightness[number] = brightness.value
