"""Records that are read in bulk come out as they do through ezdxf."""

from collections import Counter

import ezdxf
import numpy as np
import pytest
from ezdxf.colors import aci2rgb
from ezdxf.entities import factory

from engine3d import FormatError, TWorld, primitives, save
from engine3d_formats import Limits
from engine3d_formats.dot_dxf import bulk_reading, bulk_records
from engine3d_formats.limits import memory_for
from support.drawings import bare_dxf
from support.exchange import loaded, saved
from support.random_drawings import ODD_TAGS, RandomDrawing

FACE = "0 3DFACE 8 ground 10 0 20 0 30 0 11 1 21 0 31 0 12 0 22 1 32 0"


@pytest.fixture
def through_ezdxf(monkeypatch):
    """Counts the records that ezdxf loads, by kind."""
    counts, load = Counter(), factory.load
    monkeypatch.setattr(factory, "load", lambda tags, doc=None: counts.update([tags.dxftype()]) or load(tags, doc))
    return counts


def take_no_runs(monkeypatch):
    monkeypatch.setattr(bulk_reading.Runs, "take", lambda self, data, budget: (data, b""))


def outcome(path, **options):
    """Return all that a file loads as, in the bytes of a 3DT file, and the remarks; or else its error."""
    try:
        world, remarks = loaded(path, **options)
    except FormatError as error:
        return str(error)
    save(world, copy := path.with_suffix(".3dt"))
    return copy.read_bytes(), remarks


@pytest.mark.parametrize("seed", range(60))
def test_a_file_with_oddities_reads_alike_in_bulk_and_record_by_record(tmp_path, monkeypatch, through_ezdxf, seed):
    drawing = RandomDrawing(seed, oddness=(0.03, 0.1, 0.2)[seed % 3])
    blocks = [[(0, "BLOCK"), (2, "b")], *drawing.entities(12, "20"), [(0, "ENDBLK")], *drawing.entities(seed % 7)]
    insert = [(0, "INSERT"), (5, "FF"), (8, "wall"), (62, 2), (2, "b")]
    entities = [*drawing.entities(40), insert, *drawing.entities(seed % 9, "1E"), *drawing.entities(20)]
    data = drawing.file(entities, blocks, drawing.sort_table(entities) if drawing.has_handles and seed % 2 else ())
    (path := tmp_path / "a.dxf").write_bytes(data[: -len(data) // 3] if seed % 20 == 19 else data)
    monkeypatch.setattr(bulk_records, "_BLOCK", drawing.random.choice([300, 3000, 3000, 1 << 20]))
    monkeypatch.setattr(bulk_reading, "_SHORTEST_RUN", 2)

    in_bulk, left = outcome(path, annotations=seed % 5 > 0), through_ezdxf.total()
    take_no_runs(monkeypatch)
    through_ezdxf.clear()

    assert in_bulk == outcome(path, annotations=seed % 5 > 0)
    assert left < through_ezdxf.total() or isinstance(in_bulk, str)


@pytest.mark.parametrize("odd", ODD_TAGS, ids=lambda tags: ascii(tags)[:30])
def test_an_odd_tag_reads_alike_wherever_it_stands_in_a_record(tmp_path, monkeypatch, odd):
    drawing, entities = RandomDrawing(0), []
    drawing.modern, drawing.optional = True, 0
    for make, row in (drawing.face, 0), (drawing.line, 0), (drawing.polyface, 0), (drawing.polyface, -2):
        records = make("1F")
        for replaces in (True,) if odd == [(5, "")] else (False, True):  # ezdxf refuses a blank second handle
            tags = [tag for tag in records[row] if not (replaces and tag[0] == odd[0][0] != 10)]
            for place in range(1, len(tags) + 1):
                if place == len(tags) or not 20 <= tags[place][0] < 30:  # a point without its Y ends the reading
                    entities += [*records[:row], [*tags[:place], *odd, *tags[place:]], *records[row:][1:]]
    monkeypatch.setattr(bulk_reading, "_SHORTEST_RUN", 1)
    (path := tmp_path / "a.dxf").write_bytes(drawing.file(entities))

    in_bulk = outcome(path)
    take_no_runs(monkeypatch)

    assert in_bulk == outcome(path)
    assert not isinstance(in_bulk, str)


def test_text_that_is_ignored_still_decides_the_encoding(tmp_path):
    (path := tmp_path / "a.dxf").write_bytes(bare_dxf(*[f"{FACE} 1001 A 1000 é"] * 9, FACE).encode("cp1252"))

    assert "read as Windows-1252" in loaded(path)[1]


def edges_by_ezdxf(path):
    """Return the layer, the colour and both ends of each line and of each side that is not hidden."""
    edges = set()
    for entity in ezdxf.readfile(path).modelspace():
        own = entity.dxf
        if entity.dxftype() == "LINE":
            rings = [(own, [own.start, own.end], [True, False])]
        elif entity.dxftype() == "3DFACE":
            corners = [own.vtx0, own.vtx1, own.vtx2, own.get("vtx3", own.vtx2)]
            rings = [(own, corners, entity.get_edges_visibility())]
        else:
            points = [vertex.dxf.location for vertex in entity.vertices if not vertex.is_face_record]
            records = [vertex.dxf for vertex in entity.vertices if vertex.is_face_record]
            numbers = [
                [number for number in (each.vtx0, each.vtx1, each.vtx2, each.vtx3) if number] for each in records
            ]
            rings = [
                (face, [points[abs(number) - 1] for number in ring], [number > 0 or len(ring) == 2 for number in ring])
                for face, ring in zip(records, numbers, strict=True)
            ]
        for look, ring, shown in rings:
            sides = zip(ring, ring[1:] + ring[:1], shown, strict=True)
            ends = [frozenset([start.xyz, end.xyz]) for start, end, shows in sides if shows and start != end]
            edges |= {(look.layer, tuple(aci2rgb(look.color)), pair) for pair in ends}
    return edges


def edges_of(world):
    edges = set()
    for obj in world.objects:
        mesh, colors = obj.mesh, [tuple(round(255 * value) for value in each.color) for each in obj.materials]
        sides = np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=2)
        shown = np.ones(mesh.faces.shape, bool) if mesh.hidden_edges is None else ~mesh.hidden_edges
        for cells, slots in (
            ([each[shows] for each, shows in zip(sides, shown, strict=True)], mesh.face_materials),
            (mesh.segments[:, None], mesh.segment_materials),
        ):
            for row, pairs in enumerate(cells):
                color = colors[0 if slots is None else slots[row]]
                edges |= {(obj.name, color, frozenset(map(tuple, mesh.points[pair].tolist()))) for pair in pairs}
    return edges


@pytest.mark.parametrize("seed", range(16))
def test_a_plain_file_is_one_run_with_the_corners_layers_and_colours_that_ezdxf_finds(tmp_path, through_ezdxf, seed):
    drawing = RandomDrawing(seed)
    drawing.layers, drawing.steps = ["ground", drawing.layers[-1].upper()], 10_000
    entities = [[tag for tag in record if tag[0] not in (62, 420, 6)] for record in drawing.entities(40)]
    for record in entities:
        record.insert(1, (62, drawing.random.randint(1, 6)))
    world, _ = loaded(path := tmp_path / "a.dxf", drawing.file(entities), annotations=False)
    assert [through_ezdxf[kind] for kind in ("3DFACE", "LINE", "POLYLINE", "VERTEX")] == [1, 0, 0, 0]

    drawing.padding = ""  # which ezdxf would take for a part of the names
    path.write_bytes(drawing.file(entities))
    assert {(layer.upper(), *rest) for layer, *rest in edges_of(world)} == {
        (layer.upper(), *rest) for layer, *rest in edges_by_ezdxf(path)
    }


def test_a_sort_table_leaves_to_ezdxf_only_what_it_moves(tmp_path, through_ezdxf):
    drawing = RandomDrawing(0)
    drawing.has_handles = True
    entities = [record for _ in range(300) for record in drawing.face("1F")]
    loaded(tmp_path / "a.dxf", drawing.file(entities, objects=drawing.sort_table(entities)))

    assert 5 < through_ezdxf["3DFACE"] < 40


@pytest.mark.parametrize(("good", "bad", "line"), [("21 0", "21 0,5", 14), ("8 ground", "62 red", 4)])
def test_a_bad_number_within_a_run_is_named_with_its_line(tmp_path, good, bad, line):
    with pytest.raises(FormatError, match=f"line {4 + 50 * 22 + line}.* is not a number"):
        loaded(tmp_path / "a.dxf", bare_dxf(*[FACE] * 50, FACE.replace(good, bad), *[FACE] * 50))


def test_records_after_the_end_mark_are_not_looked_at(tmp_path):
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(*[FACE] * 20) + bare_dxf(*[f"{FACE} 62 red"] * 20))

    assert len(world.triangles()) == 20


@pytest.mark.parametrize("entity", ["3dface", "polyface"])
def test_the_default_memory_admits_two_million_faces_in_bulk_but_counts_them(tmp_path, entity):
    world = TWorld()
    world.add(mesh := primitives.torus(segments=50, sides=40))
    saved(world, path := tmp_path / "a.dxf", entity=entity)
    share = (Limits().memory - memory_for()) * len(mesh.faces) // 2_000_000

    assert len(loaded(path, limits=Limits(memory=memory_for() + share))[0].triangles()) == len(mesh.faces)
    with pytest.raises(FormatError, match="memory would be"):
        loaded(path, limits=Limits(memory=memory_for() + 2 * path.stat().st_size))
