"""Materials."""

from dataclasses import dataclass

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.conventions import Placing, exponent_of
from engine3d_formats.dot_3ds.layout import Id, MapFlag, Shading
from engine3d_formats.dot_3ds.read_colors import color_in, share_in
from engine3d_formats.dot_3ds.read_maps import Map, read_map, texture_of
from engine3d_formats.mixing import Mixer, relief_kind
from engine3d_formats.placing import bake_placing

_GREY = (0.588, 0.588, 0.588)
_WHITE = (1.0, 1.0, 1.0)
_UNUSED_MAPS = {Id.SECOND_DIFFUSE_MAP: "second diffuse maps", Id.SHININESS_MAP: "shininess maps"}


@dataclass(frozen=True, eq=False)
class Finish:
    """A material, with what it asks of the faces that wear it."""

    material: Material
    uv_matrix: Floats | None = None
    """(2, 3): the map's scale, offset and angle, which go into the faces' UVs."""
    faceted: bool = False


class Palette:
    """The materials of a scene, by name."""

    def __init__(self, scene: Chunk) -> None:
        self._scene = scene
        self._mixer = Mixer(scene.source)
        self._finishes: dict[str, Finish] = {}
        self.default = Finish(Material(_GREY, name="default"))
        firsts: dict[str, Chunk] = {}
        for chunk in scene.all(Id.MATERIAL):
            with chunk.blamed():
                finish = self._read(chunk)
            self._finishes.setdefault(name := finish.material.name, finish)
            first = firsts.setdefault(name, chunk)
            chunk.skipped("materials with the name of an earlier one", first is not chunk and first.raw != chunk.raw)
        self._any_case = {name.casefold(): finish for name, finish in self._finishes.items()}

    def find(self, name: str) -> Finish:
        """Return the material that faces mean by `name`; the default one if there is none."""
        if (finish := self._finishes.get(name) or self._any_case.get(name.casefold())) is None and name:
            self._scene.source.report.note(f"material {name!r} is used but not defined")
        return finish or self.default

    def _read(self, chunk: Chunk) -> Finish:
        color, shininess = color_in(chunk.first(Id.DIFFUSE), _GREY), share_in(chunk.first(Id.SHININESS))
        opacity = 1 - share_in(chunk.first(Id.TRANSPARENCY))
        glow = share_in(chunk.first(Id.SELF_ILLUMINATION), float(chunk.has(Id.FULLY_SELF_LIT)))  # a flag, at first
        diffuse, cutout = read_map(chunk, Id.DIFFUSE_MAP, color), read_map(chunk, Id.OPACITY_MAP, opacity)
        if diffuse.name and not any(color):  # the map was to cover it, and if that is missing, black shows no shape
            color = _GREY
        texture, mirror = texture_of(self._mixer, diffuse, cutout), read_map(chunk, Id.REFLECTION_MAP)
        placing = (diffuse if diffuse.name else cutout).placing
        shading = Shading.WIRE if chunk.has(Id.WIRE) else chunk.get(Id.SHADING, Shading.PHONG)
        material = Material(
            _WHITE if diffuse.texture else color,
            name=chunk.get(Id.MATERIAL_NAME, ""),
            # Before release 3, one number set both the size and the strength of the highlight.
            specular=share_in(chunk.first(Id.SHININESS_STRENGTH), shininess),
            specular_color=color_in(chunk.first(Id.SPECULAR), _WHITE),
            shininess=exponent_of(shininess),
            emissive=0.0 if texture else (color[0] * glow, color[1] * glow, color[2] * glow),
            opacity=1.0 if cutout.texture else opacity,
            two_sided=chunk.has(Id.TWO_SIDED),
            texture=texture and placing.given_to(texture),
            missing_texture="" if diffuse.texture else diffuse.name,
            environment=mirror.texture,
            reflectivity=mirror.strength,
            mode=_mode(shading, glow, bool(texture), bool(mirror.texture)),
            line_width=min(max(chunk.get(Id.WIRE_WIDTH, 1.0), 1.0), 64.0) if shading == Shading.WIRE else 1.0,
        )
        self._add_maps(material, chunk)
        _report_unused(chunk)
        glows_by_map = "emissive" in material.maps
        chunk.skipped("partial self-illumination of maps", bool(texture) and 0 < glow < 1 and not glows_by_map)
        chunk.skipped(
            "own placing of opacity maps", bool(diffuse.name and cutout.name) and diffuse.placing != cutout.placing
        )
        uv_matrix = bake_placing(material, texture)
        if not texture and not material.maps and placing != Placing():
            uv_matrix = placing.matrix  # so that the UVs suit the image, once it is found
        return Finish(material, uv_matrix, shading == Shading.FLAT)

    def _texture(self, colors: Map) -> Texture | None:
        texture = texture_of(self._mixer, colors)
        return texture and colors.placing.given_to(texture)

    def _add_maps(self, material: Material, chunk: Chunk) -> None:
        """Add the maps that `pbr` draws."""
        maps = {"reflectance_color": self._texture(read_map(chunk, Id.SPECULAR_MAP, material.specular_color))}
        if (bump := read_map(chunk, Id.BUMP_MAP)).texture:
            strength = -bump.strength if bump.flags & MapFlag.NEGATIVE else bump.strength
            maps[relief_kind(bump.texture)] = bump.placing.given_to(bump.texture.replace(strength=strength))
        if material.mode or material.environment:  # a classic mode would make all of the surface glow
            chunk.skipped("self-illumination maps", _named_maps(chunk, Id.SELF_ILLUMINATION_MAP))
        elif glow := self._texture(read_map(chunk, Id.SELF_ILLUMINATION_MAP, material.emissive)):
            material.emissive, maps["emissive"] = _WHITE, glow
        material.maps = maps
        if material.maps and material.environment and not material.mode:  # `pbr` would not show the reflection
            material.mode = "environment_mapping"


def _mode(shading: int, glow: float, textured: bool, mirrors: bool) -> str | None:
    """Return the shading mode, or None where only the engine's own choice shows all that the material has."""
    if shading == Shading.WIRE:
        return "wire"
    if mirrors:
        return None
    if textured:
        return "textmap_3d" if glow >= 0.5 else "gouraud_mapping_3d" if shading == Shading.GOURAUD else None
    return "flat" if shading == Shading.FLAT else "gouraud" if shading == Shading.GOURAUD else None


def _named_maps(chunk: Chunk, kind: Id) -> int:
    return sum(bool(found.get(Id.MAP_NAME)) for found in chunk.all(kind))


def _report_unused(chunk: Chunk) -> None:
    for kind, what in _UNUSED_MAPS.items():
        chunk.skipped(what, _named_maps(chunk, kind))
    for found in chunk.all(Id.AUTOMATIC_REFLECTION):
        chunk.skipped("automatic reflections", found.value.flags & 1)
    chunk.skipped("falloff of transparency", share_in(chunk.first(Id.TRANSPARENCY_FALLOFF)) > 0)
    chunk.skipped("blur of reflections", chunk.has(Id.REFLECTION_MAP) and share_in(chunk.first(Id.REFLECTION_BLUR)) > 0)
    chunk.skipped("metal shading", chunk.get(Id.SHADING) == Shading.METAL)
    chunk.report_unread()
