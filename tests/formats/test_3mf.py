import zipfile

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for
from support.bytes_3mf import CORNERS, archive, assembly, mesh, model
from support.exchange import face_colors, loaded
from support.fuzzing import assert_own_words, fuzz
from support.markup import BILLION_LAUGHS, mutate_xml, png

FACE = 'v1="0" v2="1" v3="2"'
BASES = (
    '<basematerials id="5"><base name="PLA" displaycolor="#FF0000"/><base displaycolor="#0000ff33"/></basematerials>'
)
COLORS = '<m:colorgroup id="6"><m:color color="#00FF00"/><m:color color="#336699FF"/></m:colorgroup>'
TEXTURE = (
    '<m:texture2d id="7" path="/3D/Textures/Skin.png" tilestyleu="mirror" tilestylev="mirror"/>'
    '<m:texture2dgroup id="8" texid="7"><m:tex2coord u="0" v="0.25"/><m:tex2coord u="1" v="0.5"/></m:texture2dgroup>'
)
LAYERS = '<m:multiproperties id="9" pids="5 6"><m:multi pindices="0 1"/></m:multiproperties>'


@pytest.fixture
def read(tmp_path):
    return lambda root, others=(), **limits: loaded(tmp_path / "a.3mf", archive(root, others), limits=Limits(**limits))


def test_a_scene_from_trimesh_keeps_its_places_and_instances(tmp_path):
    scene, pose = trimesh.Scene(), trimesh.transformations.rotation_matrix(1, (1, 2, 3), (4, 5, 6))
    scene.add_geometry(trimesh.creation.box((1, 2, 3)), geom_name="box", transform=pose)
    scene.graph.update("twin", matrix=pose @ pose, geometry="box")
    world, remarks = loaded(tmp_path / "a.3mf", scene.export(file_type="3mf"))

    assert_allclose(world.bounds(), scene.bounds)
    assert np.linalg.det(world.triangles()).sum() / 6 == pytest.approx(12)
    assert (len({mesh for _, mesh, _ in world.placed()}), world.unit, remarks) == (1, 0.001, "")


def test_components_nest_across_files_and_the_unit_is_a_label(read):
    inner = 'objectid="1" p:path="/3D/part.model" transform="0 1 0 -1 0 0 0 0 1 10 0 0"'
    root = model(assembly(1, inner), ['objectid="1" transform="2 0 0 0 2 0 0 0 2 0 0 5"'], 'unit="inch"')
    world, _ = read(root, {"3D/part.model": model(mesh(attributes='name="bolt"'), [])})

    assert_allclose(world.triangles(), [[(20, 0, 5), (20, 4, 5), (18, 0, 5)]], atol=1e-12)
    assert (world.unit, world.objects["bolt"].parent) == (0.0254, world.objects[0])


def test_a_triangle_takes_its_own_property_or_else_its_objects(read):
    triangles = [FACE, f'{FACE} p1="1"', f'{FACE} pid="6" p1="0"', f'{FACE} pid="6" p1="0" p2="1" p3="1"']
    world, remarks = read(model(BASES + COLORS + mesh(1, triangles, 'pid="5" pindex="0"')))

    assert_allclose(face_colors(world), [(1, 0, 0), (0, 0, 1), (0, 1, 0), (0.4 / 3, 0.6, 0.4)], atol=1e-6)
    assert [(each.name, each.opacity) for each in world.objects[0].materials] == [("PLA", 1), ("", 0.2), ("", 1)]
    assert not remarks


def test_a_texture_comes_from_the_archive_and_from_nowhere_else(read, tmp_path):
    root = model(TEXTURE + mesh(1, [f'{FACE} pid="8" p1="0" p2="1" p3="0"']))
    (obj,) = read(root, {"3D/Textures/skin.png": png("red")})[0].objects

    assert (obj.material.texture.pixels[0, 0].tolist(), obj.material.texture.wrap) == ([255, 0, 0, 255], "mirror")
    assert_array_equal(obj.mesh.uvs[obj.mesh.faces[0]], [(0, 0.25), (1, 0.5), (0, 0.25)])

    (tmp_path / "secret.png").write_bytes(png("red"))
    world, remarks = read(root.replace("/3D/Textures/Skin.png", "secret.png"))
    assert (world.objects[0].material.texture, remarks) == (None, "a.3mf: texture 'secret.png' is not in the archive")


def test_corners_keep_their_alphas_and_a_texture_both_its_wraps(read):
    resources = COLORS.replace("99FF", "9933") + TEXTURE.replace('tilestylev="mirror"', 'tilestylev="clamp"')
    root = model(resources + mesh(1, [f'{FACE} pid="6" p1="0" p2="1" p3="0"', f'{FACE} pid="8" p1="0"']))
    world, remarks = read(root, {"3D/Textures/skin.png": png("red")})
    (obj,) = world.objects

    assert_allclose(obj.mesh.alphas[obj.mesh.faces], [(1, 0.2, 1), (1, 1, 1)])
    assert (obj.materials[1].texture.wrap, remarks) == (("mirror", "clamp"), "")


def test_of_several_layers_the_top_one_shows(read):
    world, remarks = read(model(BASES + COLORS + LAYERS + mesh(1, [f'{FACE} pid="9" p1="0"'])))

    assert_allclose(face_colors(world), [(0.2, 0.4, 0.6)], atol=1e-6)
    assert "lower layers of multiproperties (1)" in remarks


@pytest.mark.parametrize(
    ("resources", "what"),
    [
        (mesh(more="<b:beamlattice/>"), "beamlattice"),
        ('<s:slicestack id="3"/>' + mesh(), "slicestack"),
        (mesh(1, [f'{FACE} paint_color="8"']), "paint_color of triangle"),
        (mesh(1, [f'{FACE} pid="44" p1="0"']), "properties that are not defined"),
        (mesh(1, [FACE, 'v1="0" v2="1" v3="9"']), "triangles with a corner that is missing or not finite"),
        (assembly(1, 'objectid="2"', 'objectid="3"') + mesh(2), "objects that are not defined"),
        (assembly(1, 'objectid="2"', 'objectid="3"') + mesh(2) + mesh(3, attributes='type="other"'), "not printed"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_what_is_left_out_is_counted(read, resources, what):
    world, remarks = read(model(resources))

    assert_array_equal(world.triangles(), [CORNERS[:3]])
    assert remarks.endswith(f"{what} (1)")


DOUBLING = "".join(assembly(n, *[f'objectid="{n + 1}"'] * 2) for n in range(1, 60)) + mesh(60)
CHAIN = "".join(assembly(n, f'objectid="{n + 1}"') for n in range(1, 1100)) + mesh(1100)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"solid cube", "no zip archive"),
        (archive(model(mesh()))[:-30], "cut short"),
        (archive(model(mesh())[:-30]), "line 1: is cut short"),
        (archive(model(mesh()), method=zipfile.ZIP_STORED).replace(b'x="2"', b'x="3"'), "cannot be unpacked"),
        (archive(model(mesh()), method=zipfile.ZIP_BZIP2), "another method than deflate"),
        (archive(BILLION_LAUGHS + model(mesh(attributes='name="&a9;"'))), "XML entities"),
        (archive(model(assembly(1, 'objectid="1"'))), "contains itself"),
        (archive(model(assembly(1, 'objectid="1" p:path="../b.model"'))), "lacks '../b.model'"),
        (archive(model(mesh(), ['objectid="1" transform="1 0 0"'])), "3 numbers, not 12"),
        (archive(model(DOUBLING)), "objects would be"),
        (archive(model(CHAIN)), "nesting would be 1,001"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(FormatError, match=cause):
        loaded(tmp_path / "a.3mf", data)


def test_the_limits_count_what_is_unpacked_and_every_instance(read):
    with pytest.raises(FormatError, match="file_bytes would be"):
        read(model(mesh() + " " * 100_000), file_bytes=50_000)
    with pytest.raises(FormatError, match="memory would be"):
        read(model(mesh() + "<a/>" * 5000), memory=memory_for() + 1_000_000)
    thrice = model(mesh(), ['objectid="1"'] * 3)
    with pytest.raises(FormatError, match="primitives would be 3"):
        read(thrice, primitives=2)
    assert len(read(thrice, primitives=3, objects=3)[0].triangles()) == 3
    assert len(read(model(CHAIN), nesting=1099)[0].triangles()) == 1


def every_feature():
    triangles = [FACE, *(f'v1="3" v2="1" v3="2" pid="{pid}" p1="0" p2="1" p3="0"' for pid in (5, 6, 8, 9))]
    parts = assembly(1, 'objectid="2" transform="0 1 0 -1 0 0 0 0 1 10 0 0"', 'objectid="2"')
    return model(BASES + COLORS + TEXTURE + LAYERS + mesh(2, triangles, 'pid="5" pindex="1"') + parts).encode()


def damage(data, rng):
    return archive(mutate_xml(data, rng), {"3D/Textures/Skin.png": png("red")})


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.3mf", [every_feature()], 150, damage=damage, check_error=assert_own_words)
    outcomes += fuzz(tmp_path / "fuzzed.3mf", [archive(every_feature())], 100)

    assert min(outcomes["read"], outcomes["refused"]) > 20
