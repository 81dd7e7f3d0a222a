"""A flattened world: the structs that stay the same from frame to frame."""

from engine3d.jit.memory import reference, span, struct

ATTRIBUTES = {
    "position": ("points", 3),
    "normal": ("normals", 3),
    "uv": ("uvs", 2),
    "color": ("colors", 3),
    "alpha": ("alphas", 1),
    "second_uv": ("second_uvs", 2),
    "tangent": ("tangents", 4),
    "size": ("sizes", 1),
}
"""Vertex attributes: the field of a `Mesh` that each comes from, and how many numbers it has."""

MIP_LEVEL = struct(texels=span("i4"), stride="i4", width="f4", height="f4")  # see flatten/mipmaps.py

TEXTURE = struct(  # one that is absent has no levels
    levels=span(MIP_LEVEL),
    width="f4",
    height="f4",
    last_level="f4",
    nearest="i4",
    wraps=("i4", 2),
    uv_set="i4",
    is_transformed="i4",
    transform=("f4", 6),
    strength="f4",
    placing="i8",  # the same for textures whose texels lie at the same places on a mesh, and never 0
)

PHYSICAL = struct(  # the fields of a `Material` that `pixel.material` has. Colours are linear
    **dict.fromkeys(("color", "emissive", "reflectance_color", "sheen", "absorption"), ("f4", 3)),
    **dict.fromkeys(("metallic", "roughness", "ior", "reflectance", "clearcoat", "clearcoat_roughness"), "f4"),
    **dict.fromkeys(("sheen_roughness", "transmission", "thickness", "unlit"), "f4"),
)

NO_SIZES, POINT_SIZES, CLUSTER_SIZES = range(3)
"""What a surface's `point_size` is multiplied by."""

OWN_COLOR, IN_INK, IN_PAPER = range(3)
"""Where a surface's colour comes from."""

SURFACE = struct(  # a material, as one mode draws it
    program="u8",
    line_kernel="u8",  # see lines.py, edges.py and balls.py in raster/; 0 for faces
    map_kernel="u8",  # see anisotropy.py
    alpha_program="u8",  # see shade/point_alphas.py; 0 if the mesh has none
    stacking_kernel="u8",  # see raster/stacking.py; 0 if it has no draw order
    primitive="i4",
    two_sided="i4",
    point_colors="i4",
    texture_alpha="i4",  # whether that counts
    per_sample="i4",  # whether it has hard edges of its own, so that multisampling would leave them jagged
    affine="i4",  # whether the mode maps its texture so
    map_bits="i4",  # which of the `MAPS` it has
    takes_shadows="i4",
    refracts="i4",
    has_second_uvs="i4",  # whether any map is looked up by them
    alpha_cutoff="f4",  # 0 to blend
    color_source="i4",
    keeps_color="i4",  # whether, when it is traced, the exposure and the tone curve are undone for it
    color=("f4", 3),
    specular=("f4", 3),
    emissive=("f4", 3),
    shininess="f4",
    least_gloss="f4",  # (n·h)² below which a highlight is too faint to show
    opacity="f4",
    reflectivity="f4",
    line_width="f4",
    point_size="f4",  # the diameter of a ball
    point_in_pixels="i4",
    sizes="i4",
    physical=PHYSICAL,
    texture=TEXTURE,
    environment=TEXTURE,
    maps=span(TEXTURE),  # in the order of `MAPS`; empty if there is none
    params=span("f4"),
)

CLUSTER = struct(  # up to CLUSTER_FACES neighbouring primitives, with a run of vertices of their own
    centre=("f4", 3),
    half_size=("f4", 3),
    cone_axis=("f4", 3),  # the normal cone: its axis times the cosine of its half angle
    cone_sine="f4",
    first_vertex="i4",
    vertex_count="i4",
)

SHAPE = struct(  # the primitives of one mesh that have one material
    # Its topology.
    corners=span("u1"),  # four bytes for each primitive: three or four vertices of its cluster
    face_numbers=span("i4"),  # each primitive's place in the mesh's own order
    face_count="i4",
    cluster_count="i4",
    # What follows from the mesh's points.
    vertices=struct(**dict.fromkeys(ATTRIBUTES, span("f4"))),  # one that is absent is empty
    clusters=span(CLUSTER),
    cluster_sizes=span("f4"),  # of balls: the largest of each cluster's own sizes, or else an estimate for them all
    closedness="i4",  # 1 if it is closed and faces outwards, -1 if not, and 0 until a pass needs to know
)

_NEEDED = ["transparency", "frame", "closeness", "samples", "surround", "refraction", "holes"]
_NEEDED += ["light", "shadows", "paper", "ranks", "edges", "paths", "facets"]
NEEDS = {name: 1 << bit for bit, name in enumerate(_NEEDED)}
"""What a picture must prepare for a surface."""

DRAW = struct(  # a shape with a surface, at an object's place
    shape=reference(SHAPE),
    surface=reference(SURFACE),
    surface_hash="i8",  # of its bytes: equal surfaces are shaded together
    fragment_kernel="u8",  # for its queue: see raster/fragments.py
    origin=("f8", 3),  # the point of the mesh that the shape's positions are measured from
    origin_rounding="f4",  # what points there have lost, if the mesh has them in float32
    centre=("f4", 3),  # the shape's bounding box
    half_size=("f4", 3),
    largest_size="f4",  # of its `cluster_sizes`
    ball_radius="f4",  # how far its balls reach beyond that box, unless they are sized in pixels
    object="i4",
    id="i4",
    queue="i4",
    face_count="i4",
    cluster_count="i4",  # to cull: one for each face, if it is z-sorted
    needs="i4",  # flags of `NEEDS`
    coverage="f4",  # the share of light that it stops, before any alpha of its texture or points
    solidity="f4",  # the same, but for the attribute CASTS_NO_SHADOW
    shows_backs="i4",  # 1 even if its surface is one-sided, as to a light; -1 not even if it is two-sided
    fingerprint="i4",  # of its mesh and its looks, if it is see-through: see `placing._priority`
    draw_order="i4",  # twice its material's, and one more if that is above 0 and it has no faces
    rank="i4",  # its place by that among all the draws, from 1; 0 if it has none
)
