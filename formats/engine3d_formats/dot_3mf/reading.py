"""A 3MF file's build as a world: an object for each item, and for each component inside it."""

import zipfile
from xml.etree.ElementTree import Element

import numpy as np

from engine3d import TWorld
from engine3d.maths.arrays import Floats
from engine3d_formats.assembly import Part, assemble
from engine3d_formats.dot_3mf.meshes import Resources
from engine3d_formats.dot_3mf.package import Package, key_of
from engine3d_formats.guard import refusing
from engine3d_formats.limits import memory_for
from engine3d_formats.markup import numbers_in
from engine3d_formats.mending import unless_all_dropped
from engine3d_formats.source import Source

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 1e-2, "inch": 0.0254, "foot": 0.3048, "meter": 1.0}
_PER_FILE_BYTE = 10  # of memory, for an archive that is nothing but its directory


def read(source: Source) -> TWorld:
    """Read what a 3MF file builds."""
    source.check_limit("memory", memory_for() + source.path.stat().st_size * _PER_FILE_BYTE)
    with source.path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except Exception as error:  # a damaged directory fails in many ways
            raise source.error("is cut short, or no zip archive as every 3MF file is") from error
        with refusing(source):
            return unless_all_dropped(_Build(Package(archive, source)).world(), source)


class _Build:
    """Follows items and components to their objects, which may lie in other model files of the archive."""

    def __init__(self, package: Package) -> None:
        self._package, self._source = package, package.source
        self._models: dict[str, Resources] = {}
        self._home: dict[Element, Resources] = {}

    def world(self) -> TWorld:
        package, report = self._package, self._source.report
        model = self._load(package.root_model())
        if (unit := model.get("unit", "millimeter")) not in _METRES:
            report.note(f"its unit, {unit[:40]!r}, is unknown")
        world = TWorld(name=self._source.path.stem, unit=_METRES.get(unit))
        assemble(model.findall("build/item"), self._part, world, self._source)
        for what, count in package.markup.unread.most_common(10):  # such as a slicer's painting of faces
            report.count("skipped", what, count)
        settings = sum(name.endswith(".config") for name in package.files)
        report.count("skipped", "files of slicer settings, with any filament colours and modifiers", settings)
        if not world.objects:
            report.note("its build is empty")
        return world

    def _load(self, path: str) -> Element:
        model = self._package.xml(path)
        if model.tag != "model":
            raise self._source.error(f"holds <{model.tag[:40]}>, not a 3MF <model>", path)
        self._models[key_of(path)] = resources = Resources(model, self._package)
        self._home |= dict.fromkeys((*model.iter("item"), *model.iter("component")), resources)
        return model

    def _part(self, reference: Element) -> Part:
        resources, report = self._home[reference], self._source.report
        if path := next((value for name, value in reference.items() if name.endswith(":path")), None):
            if key_of(path) not in self._models:
                self._load(path)
            resources = self._models[key_of(path)]
        obj = resources.by_id.get(number := reference.get("objectid", "").strip(), Element(""))
        name = obj.get("name") or reference.get("partnumber") or f"object {number}"
        if obj.tag != "object" or obj.get("type") == "other":
            report.count("skipped", "objects that are not " + ("printed" if obj.tag == "object" else "defined"))
            return Part(name, np.eye(4))
        matrix = self._matrix(reference.get("transform"))
        return Part(name, matrix, *resources.contents(obj), obj.findall("components/component"))

    def _matrix(self, text: str | None) -> Floats:
        matrix = np.eye(4)
        if len(values := numbers_in(text, self._source)) == 12:
            matrix[:3] = values.reshape(4, 3).T
        elif len(values):
            raise self._source.error(f"a transform has {len(values)} numbers, not 12")
        return matrix
