"""Paths, and the waves in which they are followed. Points are measured from the eye, along the world's axes."""

from engine3d.jit.memory import struct
from engine3d.jit.trace import WIDTH
from engine3d.maths.sobol import DIMENSIONS
from engine3d.pipeline.layout.film import FILM
from engine3d.pipeline.layout.rays import SPOT, TRIPLE, WALKER, WALKERS

WAVE_SIZE = 1024
"""How many paths a thread follows together, bounce by bounce."""
STRATIFIED_BOUNCES = DIMENSIONS // 2
MOST_SHADOW_RAYS = 3 * WAVE_SIZE

VERTEX = struct(  # where a path is
    before=("f8", 3),  # a hair before the face, on the ray that came, so never beyond a wall
    beyond=("f8", 3),
    spot=SPOT,
    left_face="i4",  # what a ray from here `leaves`
)

HIT = struct(  # what shading knows of that. Normals are on the side that is seen
    normal=TRIPLE,
    distance="f4",
    face_normal=TRIPLE,
    is_front="i4",
    origin=TRIPLE,  # of the ray
    root_density="f4",  # that of its `EMITTER`, or 0
    **dict.fromkeys(("u", "v", "second_u", "second_v"), "f4"),
    color=TRIPLE,  # of the points, linear. Where no face is hit, the backdrop's display colour
    alpha="f4",  # of the points, or of the backdrop
    tangent=TRIPLE,
    tangent_sign="f4",
    blur="f4",  # the area in UV that a sample covers
    second_blur="f4",
    key="i4",  # of its surface; 0 if it has escaped
    left_medium="i4",  # the key of the solid glass that ends here, if any; -1 if several do
)

HAS_BOUNCED, CROSSES, MIRRORED, SCATTERED, WAS_SCATTERED, GUIDED = (1 << bit for bit in range(6))
"""The state of a path. It `CROSSES` the face that it is at, and is `MIRRORED` once it has done anything else. It is
`SCATTERED` once a lobe that is not sharp has sent it on, and `WAS_SCATTERED` from the bounce after that."""

PATH = struct(
    direction=TRIPLE,
    density="f4",  # with which that was chosen, by solid angle
    throughput=TRIPLE,
    width="f4",  # of its cone, for textures
    light=TRIPLE,
    state="i4",
    media=("i4", 3),  # the keys of the solid glass that it is in, from the last that it entered; 0 is air
    ior="f4",  # of the first of those
    pixel="i4",
    seed="i4",  # these two pick its random numbers
    index="i4",
    alpha_draw="f4",  # the one that decides whether it passes what is see-through
)

SHADOW_RAY = struct(direction=TRIPLE, distance="f4", light=TRIPLE, path="i4")  # its number, and flags above that

PROBE = struct(hits=(HIT, 1), value=("f4", 4))  # a material is asked about one point

WAVE = struct(  # a thread's own. Idle lanes write to the last item of an array
    walkers=(WALKER, WALKERS),
    paths=(PATH, WAVE_SIZE + 1),
    vertices=(VERTEX, WAVE_SIZE),
    hits=(HIT, WAVE_SIZE + 1),
    samples=(FILM, WAVE_SIZE + 1),
    shadow_rays=(SHADOW_RAY, MOST_SHADOW_RAYS + 1),
    shadow_count="i8",
    live=("i4", WAVE_SIZE + WIDTH),
    sorted=("i4", WAVE_SIZE + WIDTH),
    live_count="i8",
    bounce="i8",
    run=struct(first="i8", end="i8"),  # the part of `sorted` that a stage is to take
    probe=PROBE,
    spare=("i8", 5),  # up to a whole number of cache lines
)
