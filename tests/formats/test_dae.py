import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError, Material, TWorld, primitives
from engine3d_formats import Limits
from support.exchange import L_SHAPE, area, area_vectors, face_colors, length, loaded, saved
from support.fuzzing import assert_own_words, fuzz
from support.markup import BILLION_LAUGHS, mutate_xml, png
from support.tools import require_programs

CORNERS = [(0, 0, 0), (2, 0, 0), (0, 1, 3)]
VERTEX = '<input semantic="VERTEX" source="#vertices" offset="0"/>'
TRIANGLE = f'<triangles material="paint">{VERTEX}<p>0 1 2</p></triangles>'
SHOWN = '<instance_geometry url="#shape"/>'
CLAMPED = "<wrap_s>CLAMP</wrap_s><wrap_t>CLAMP</wrap_t>"
SAMPLERS = {
    "1.4": '<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>'
    f'<newparam sid="map"><sampler2D><source>surface</source>{CLAMPED}</sampler2D></newparam>',
    "1.5": f'<newparam sid="map"><sampler2D><instance_image url="#image"/>{CLAMPED}</sampler2D></newparam>',
}
MAPPED = '<diffuse><texture texture="map" texcoord="UV"/></diffuse>'


def source(id, rows, names="XYZ"):
    params = "".join("<param/>" if name == "_" else f'<param name="{name}"/>' for name in names)
    accessor = f'<accessor source="#{id}-array" stride="{len(names)}">{params}</accessor>'
    numbers = " ".join(map(str, np.ravel(rows)))
    return f'<source id="{id}"><float_array id="{id}-array">{numbers}</float_array><technique_common>{accessor}</technique_common></source>'  # noqa: E501


def dae(primitives=TRIANGLE, points=CORNERS, *, node=SHOWN, asset="<up_axis>Z_UP</up_axis>", libraries=""):
    vertices = '<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>'
    points = points if isinstance(points, str) else source("points", points)
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{asset}</asset>{libraries}
<library_geometries><geometry id="shape"><mesh>{points}{vertices}{primitives}</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node name="link">{node}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def painted(shader, params="", image="", primitives=TRIANGLE):
    effect = f"<profile_COMMON>{params}<technique><phong>{shader}</phong></technique></profile_COMMON>"
    libraries = f"""<library_images><image id="image">{image}</image></library_images>
<library_effects><effect id="red">{effect}</effect></library_effects>
<library_materials><material id="red" name="Red"><instance_effect url="#red"/></material></library_materials>"""
    uv_set = '<bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="1"/>'
    binding = f'<instance_material symbol="paint" target="#red">{uv_set}</instance_material>'
    node = f'<instance_geometry url="#shape"><bind_material>{binding}</bind_material></instance_geometry>'
    return dae(primitives, node=node, libraries=libraries)


@pytest.fixture
def read(tmp_path):
    return lambda text, **limits: loaded(tmp_path / "a.dae", text, limits=Limits(**limits))


def test_what_assimp_writes_comes_back_in_place_and_in_colour(tmp_path):
    require_programs("assimp")
    world = TWorld()
    world.add(primitives.torus(), material=Material("#336699"), position=(1, 2, 3), rotation=(20, 30, 40))
    saved(world, tmp_path / "a.obj")
    subprocess.run(["assimp", "export", tmp_path / "a.obj", tmp_path / "a.dae"], check=True, capture_output=True)
    copy, _ = loaded(tmp_path / "a.dae")

    assert_allclose(copy.triangles(), world.triangles(), atol=1e-5)
    assert_allclose(face_colors(copy), face_colors(world), atol=1e-5)


@pytest.mark.parametrize(
    ("axis", "tip"), [("Z_UP", (10, 1, 3)), ("Y_UP", (10, -3, 1)), ("", (10, -3, 1)), ("X_UP", (-1, -3, 10))]
)
def test_the_model_is_turned_upright_and_the_unit_is_a_label(read, axis, tip):
    asset = f'<unit meter="0.001"/><up_axis> {axis} </up_axis>'
    world, remarks = read(dae(asset=asset, node=f"<translate>10 0 0</translate>{SHOWN}"))

    assert_allclose(world.triangles()[0, 2], tip, atol=1e-12)
    assert (world.unit, world.objects.names(), remarks) == (0.001, ["link"], "")


@pytest.mark.parametrize(
    "transforms",
    [
        "<translate>5 0 0</translate><rotate>0 0 2 90</rotate><scale>3 1 1</scale>",
        "<matrix>0 -1 0 5 3 0 0 0 0 0 1 0 0 0 0 1</matrix>",
        "<lookat>5 0 0 5 0 -9 -1 0 0</lookat><scale>3 1 1</scale>",
    ],
)
def test_transforms_apply_from_the_last_to_the_first(read, transforms):
    assert_allclose(read(dae(node=transforms + SHOWN))[0].triangles(), [[(5, 0, 0), (5, 6, 0), (4, 0, 3)]], atol=1e-12)


def test_instanced_nodes_share_their_mesh(read):
    library = f'<library_nodes><node id="wheel"><scale>1 1 -1</scale>{SHOWN}</node></library_nodes>'
    nodes = "".join(f'<node><translate>{x} 0 0</translate><instance_node url="#wheel"/></node>' for x in (10, 20))
    world, _ = read(dae(node=nodes, libraries=library))

    assert_allclose(world.bounds(), [(10, 0, -3), (22, 1, 0)], atol=1e-12)
    assert len({mesh for _, mesh, _ in world.placed()}) == 1


@pytest.mark.parametrize(
    "primitive",
    [
        f"<polylist>{VERTEX}<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>",
        f"<polygons>{VERTEX}<p>1 2 3 4</p><p>4 5 0 1</p></polygons>",
        f"<trifans>{VERTEX}<p>4 5 0 1</p><p>4 1 2 3</p></trifans>",
        f"<tristrips>{VERTEX}<p>5 0 4 1 3 2</p></tristrips>",
        f'<triangles count="0">{VERTEX}</triangles><triangles>{VERTEX}<p>4 5 0 4 0 1 4 1 2 4 2 3</p></triangles>',
    ],
)
def test_every_kind_of_face_covers_a_concave_shape_once(read, primitive):
    world, _ = read(dae(primitive, L_SHAPE))

    assert area(world) == area_vectors(world)[:, 2].sum() == 3


def test_a_polygon_keeps_its_holes_and_lines_are_read(read):
    points = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0), (1, 1, 0), (1, 2, 0), (2, 2, 0), (2, 1, 0)]
    holed = f"<polygons>{VERTEX}<p>4 7 6</p><ph><p>0 1 2 3</p><h>4 5 6 7</h></ph></polygons>"
    lines = f"<lines>{VERTEX}<p>0 1 2 3</p></lines><linestrips>{VERTEX}<p>4 5 6</p><p>6 7</p></linestrips>"
    world, _ = read(dae(holed + lines, points))

    assert (area_vectors(world)[:, 2].sum(), length(world)) == (15.5, 11)


def test_padding_between_positions_is_passed_over_and_map_coordinates_stay_exact(read):
    far = np.add(CORNERS, (500000.001, 6771163.001, 0))

    assert_array_equal(read(dae(points=source("points", np.insert(far, 1, 9, axis=1), "X_YZ")))[0].triangles(), [far])


def with_inputs():
    sources = source("normals", [(1, 0, 0), (0, 1, 0)]) + source("colors", [(1, 0, 0, 1), (0, 0, 1, 1)], "RGBA")
    sources += source("first", [(9, 9)] * 2, "ST") + source("second", [(0, 0.25, 0), (1, 0.5, 0)], "STP")
    inputs = [("NORMAL", "normals", 1, 0), ("COLOR", "colors", 2, 0), ("TEXCOORD", "first", 1, 0)]
    inputs += [("TEXCOORD", "second", 2, 1)]
    text = "".join(f'<input semantic="{a}" source="#{b}" offset="{c}" set="{d}"/>' for a, b, c, d in inputs)
    return f'{sources}<triangles material="paint">{VERTEX}{text}<p>0 1 0 1 0 1 2 0 0 0 0 1 2 0 0 1 0 1</p></triangles>'


@pytest.mark.parametrize("version", SAMPLERS)
def test_corners_have_their_own_normals_colours_and_the_uvs_that_the_texture_names(read, tmp_path, version):
    (tmp_path / "my skin.png").write_bytes(png("lime"))
    uri = "my%20skin.png" if version == "1.4" else "<ref>file://./my%20skin.png</ref>"
    world, remarks = read(painted(MAPPED, SAMPLERS[version], f"<init_from>{uri}</init_from>", with_inputs()))
    mesh, texture = world.objects[0].mesh, world.objects[0].material.texture

    assert_array_equal(mesh.normals[mesh.faces[:, 0]], [(0, 1, 0), (1, 0, 0)])
    assert_array_equal(mesh.colors[mesh.faces[:, 0]], [(1, 0, 0), (0, 0, 1)])
    assert_array_equal(mesh.uvs[mesh.faces[:, 0]], [(0, 0.25), (1, 0.5)])
    assert (texture.pixels[0, 0].tolist(), texture.wrap, remarks) == ([0, 255, 0, 255], "clamp", "")


def test_colours_of_points_replace_the_diffuse_colour(read):
    world, remarks = read(painted("<diffuse><color>0.2 0 0 1</color></diffuse>", primitives=with_inputs()))

    assert world.objects[0].material.color == (1, 1, 1)
    assert "diffuse colours" in remarks


def test_a_black_placeholder_is_white_but_a_black_material_stays_black(read):
    text = painted("<diffuse><color>0 0 0 1</color></diffuse>")
    world, remarks = read(text.replace('name="Red"', 'name="defaultmaterial"'))

    assert world.objects[0].material.color == (1, 1, 1)
    assert "placeholder" in remarks
    assert read(text)[0].objects[0].material.color == (0, 0, 0)


def test_an_image_may_lie_in_the_file_but_not_outside_the_models_folder(tmp_path):
    (model := tmp_path / "robot" / "a.dae").parent.mkdir()
    (secret := tmp_path / "secret.png").write_bytes(png("red"))
    world, _ = loaded(model, painted(MAPPED, SAMPLERS["1.4"], f"<data>{png('red').hex(' ')}</data>"))
    assert world.objects[0].material.texture.pixels[0, 0].tolist() == [255, 0, 0, 255]

    for uri in ("../secret.png", secret.as_uri()):
        world, remarks = loaded(model, painted(MAPPED, SAMPLERS["1.4"], f"<init_from>{uri}</init_from>"))
        assert world.objects[0].material.texture is None
        assert "--texture-dir" in remarks


def test_colours_and_highlights_are_read_in_place_or_from_parameters(read):
    shader = '<diffuse><param ref="tint"/></diffuse><emission><color>0 0.1 0 1</color></emission>'
    shader += "<specular><color>0.5 0.5 0.5 1</color></specular><shininess><float>50</float></shininess>"
    material = (
        read(painted(shader, '<newparam sid="tint"><float4>0.2 0.4 0.6 1</float4></newparam>'))[0].objects[0].material
    )

    assert (material.name, material.color, material.emissive) == ("Red", (0.2, 0.4, 0.6), (0, 0.1, 0))
    assert (material.specular, material.shininess, material.opacity) == (0.5, 50, 1)


@pytest.mark.parametrize(
    ("mode", "color", "share", "opacity"),
    [("A_ONE", "0 0 0 0.5", 0.5, 0.25), ("RGB_ZERO", "0.4 0.4 0.4 1", 1, 0.6), ("RGB_ZERO", "0 0 0 1", 1, 1)],
)
def test_opacity_follows_the_mode_of_transparency(read, mode, color, share, opacity):
    shader = f'<transparent opaque="{mode}"><color>{color}</color></transparent>'
    world, remarks = read(painted(f"{shader}<transparency><float>{share}</float></transparency>"))

    assert (world.objects[0].material.opacity, remarks) == (pytest.approx(opacity), "")


SKIN = '<library_controllers><controller id="c"><skin source="#shape"/></controller></library_controllers>'
LEFT_OUT = {
    "cameras": dae(node=SHOWN + '<instance_camera url="#eye"/>'),
    "animations": dae(libraries="<library_animations><animation/></library_animations>"),
    "skins": dae(node='<instance_controller url="#c"/>', libraries=SKIN),
    "links to a node in another file": dae(node=SHOWN + '<instance_node url="other.dae#wheel"/>'),
    "links to a material that does not exist": painted("").replace('target="#red"', 'target="#gone"'),
    "maps other than the diffuse one": painted('<specular><texture texture="image"/></specular>'),
    "taken as opaque": painted(
        "<transparent><color>1 1 1 1</color></transparent><transparency><float>0</float></transparency>"
    ),
    "missing or not finite": dae(TRIANGLE.replace("0 1 2", "0 1 2 0 1 3 "), [*CORNERS, (np.nan, 0, 0)]),
}


@pytest.mark.parametrize("what", LEFT_OUT)
def test_what_is_left_out_is_counted_and_the_rest_shows(read, what):
    world, remarks = read(LEFT_OUT[what])

    assert_array_equal(world.triangles(), [CORNERS])
    assert world.objects[-1].material.opacity == 1
    assert remarks.endswith(f"{what} (1)")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1251"])
def test_names_are_read_in_the_declared_encoding(read, encoding):
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>' + dae().replace("link", "Звено")

    assert read(text.encode(encoding))[0].objects.names() == ["Звено"]


def library(depth, copies):
    links = (f'<instance_node url="#n{level + 1}"/>' * copies for level in range(depth))
    nodes = "".join(f'<node id="n{level}">{each}</node>' for level, each in enumerate(links))
    return dae(
        node='<instance_node url="#n0"/>',
        libraries=f'<library_nodes>{nodes}<node id="n{depth}">{SHOWN}</node></library_nodes>',
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dae()[:-40], "line 5: is cut short"),
        ("<html/>", "not <COLLADA>"),
        (dae().replace("link", "Tür").encode("latin-1"), "line 4: .*another encoding"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>' + dae(), "save it as UTF-8"),
        (BILLION_LAUGHS + dae().replace("link", "&a9;"), "XML entities"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "secret.txt">]>' + dae(asset="&x;"), "XML entities"),
        (dae(TRIANGLE.replace("0 1 2", "0 1 2 0")), "4 corners"),
        (dae(node="<matrix>1 0 0</matrix>"), "3 numbers, not 16"),
        (library(2, 1).replace("#n2", "#n0"), "contains itself"),
        (library(60, 2), "objects would be"),
        (library(1100, 1), "nesting would be"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(text)


def fuzz_seeds():
    shapes = f"<polylist>{VERTEX}<vcount>4 2</vcount><p>0 1 2 3 4 5</p></polylist>"
    shapes += f"<polygons>{VERTEX}<ph><p>0 2 3 4 5</p><h>0 1 2</h></ph></polygons>"
    shapes += "".join(f"<{kind}>{VERTEX}<p>5 0 4 1</p></{kind}>" for kind in ("tristrips", "trifans", "linestrips"))
    moves = "<rotate>0 0 1 90</rotate><scale>3 1 1</scale><lookat>5 0 0 5 0 -9 -1 0 0</lookat>"
    shader = MAPPED + "<specular><color>1 1 1 1</color></specular><transparency><float>0.5</float></transparency>"
    mapped = painted(shader, SAMPLERS["1.4"], "<init_from>a.png</init_from>", with_inputs())
    return [text.encode() for text in (mapped, dae(shapes, L_SHAPE, node=moves + SHOWN), LEFT_OUT["skins"])]


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.dae", fuzz_seeds(), 200, damage=mutate_xml, check_error=assert_own_words)
    outcomes += fuzz(tmp_path / "fuzzed.dae", fuzz_seeds(), 50)

    assert min(outcomes["read"], outcomes["refused"]) > 20


def test_corners_keep_their_alphas(read):
    tints = source("tints", [(1, 0, 0, 1), (0, 1, 0, 0.25)], "RGBA")
    inputs = f'{VERTEX}<input semantic="COLOR" source="#tints" offset="1"/>'
    world, remarks = read(dae(f"{tints}<triangles>{inputs}<p>0 0 1 1 2 0</p></triangles>"))
    mesh = world.objects[-1].mesh

    assert (mesh.alphas[mesh.faces].tolist(), remarks) == ([[1, 0.25, 1]], "")


def test_a_texture_wraps_by_axis(read, tmp_path):
    (tmp_path / "skin.png").write_bytes(png("red"))
    sampler = SAMPLERS["1.4"].replace("<wrap_t>CLAMP", "<wrap_t>MIRROR")
    world, _ = read(painted(MAPPED, sampler, "<init_from>skin.png</init_from>"))

    assert world.objects[-1].material.texture.wrap == ("clamp", "mirror")
