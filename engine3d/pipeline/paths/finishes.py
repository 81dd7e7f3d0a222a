"""The lobes that a material has, by its finish, and their chances of being drawn."""

from collections.abc import Iterator

from engine3d.jit.control import when
from engine3d.jit.functions import maximum, mix, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import COAT_REFLECTANCE, SMOOTHEST, Base, Coat, Sheen, transmission_of
from engine3d.pipeline.paths.lobes import Glass, Gloss, Matte, Scatterer
from engine3d.pipeline.paths.point import HitPoint


def _gain(point: HitPoint, base: Base) -> Vector:
    """Return what bounces between facets add. In a blend with metal, nearly all that is reflected is the metal's."""
    share = base.metallic / mix(maximum(*base.dielectric, 1e-3), 1.0, base.metallic)
    return as_vector(1 + base.lobe.again(mix(base.dielectric, point.albedo, share)))


def _matte(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    return [Matte(base.lobe.normal, point.albedo)]


def _glossy(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    return [Matte(base.lobe.normal, base.beneath), Gloss(base.lobe, base.square_on, base.grazing, _gain(point, base))]


def _layered(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    """The share of it that is glass does its own reflecting."""
    coat, sheen, transmission = Coat(point, point.lobe), Sheen(point, base.lobe), transmission_of(point)
    through, glass = coat.through * sheen.through, (1 - base.metallic) * transmission
    square_on, grazing = base.square_on - base.dielectric * glass, base.grazing - base.strength * glass
    return [
        Matte(base.lobe.normal, base.beneath * ((1 - transmission) * through), sheen, sheen.color * coat.through),
        Gloss(base.lobe, square_on, grazing, _gain(point, base) * through),
        Gloss(coat.lobe, COAT_REFLECTANCE, 1.0, coat.amount),
        Glass(point, base, glass * through, ratio),
    ]


_LOBES = {"matte": _matte, "glossy": _glossy, "layered": _layered}


class Lobes:
    """All those of a material at some points. Each has a chance of being drawn."""

    def __init__(self, point: HitPoint, ratio: Lanes, is_in_view: Lanes, finish: str) -> None:
        """`ratio` is that of `Glass`. Where the eye sees the point sharply, faint lobes get more than their share."""
        base = Base(point, point.lobe)
        self.normal, self._all = base.lobe.normal, _LOBES[finish](point, base, ratio)
        self.albedo = sum((each.albedo for each in self._all), as_vector(0.0))
        strengths = [maximum(*each.albedo, 0.0) for each in self._all]
        are_sharp = [each.roughness <= 2 * SMOOTHEST for each in self._all]
        sharp = sum(where(is_sharp, strength, 0.0) for is_sharp, strength in zip(are_sharp, strengths, strict=True))
        self.is_clear = lanes(sharp > 0.9 * sum(strengths))
        """Whether it is a mirror or clear glass, which shows other things and little of its own."""
        strengths = [where(is_in_view, sqrt(each), each) for each in strengths]
        scale = 1 / maximum(sum(strengths), 1e-30)
        self._chances = [lanes(each * scale if len(strengths) > 1 else 1.0) for each in strengths]

    def each(self) -> Iterator[tuple[Scatterer, Lanes]]:
        """Give each lobe with its chance. What is done with one that no lane has is skipped."""
        for lobe, chance in zip(self._all, self._chances, strict=True):
            with when((chance > 0).any()):
                yield lobe, chance
