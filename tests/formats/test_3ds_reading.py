import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError, FormatWarning, SpotLight, load
from support import bytes_3ds as b

pytestmark = pytest.mark.filterwarnings("error")
UVS = [(0, 0), (1, 0), (0, 1)]
# Faces that look along +Z, +Y and +X meet at the origin. The last is wide there; the others are right angles.
CORNER = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, -1, 1)], [(0, 1, 2), (0, 3, 1), (0, 2, 4)]


@pytest.fixture
def read(tmp_path):
    def read(*scene, tail=b""):
        (path := tmp_path / "model.3ds").write_bytes(b.file(scene) + tail)
        return load(path)

    return read


@pytest.fixture
def painted(read, tmp_path):
    """Return the object that wears a material made of some chunks, beside a few images."""
    Image.new("RGB", (2, 2), (0, 0, 200)).save(tmp_path / "blue.png")
    Image.new("L", (4, 4), 51).save(tmp_path / "a_long_name.png")
    return lambda *parts: read(b.mesh("m", uvs=UVS, groups=[("paint", [0])]), b.material("paint", *parts)).objects[0]


def normals_at_origin(world):
    mesh = world.objects[0].mesh.with_normals()
    return mesh.normals[mesh.faces[:, 0]]


def test_without_a_keyframer_points_are_as_stored_whatever_the_matrix_and_master_scale(read):
    world = read(b.chunk(0x0100, b.floats(39.37)), b.mesh("m", matrix=[(0, 2, 0), (-2, 0, 0), (0, 0, 2), (5, 5, 5)]))
    assert_array_equal(world.triangles(), [b.TRIANGLE])
    assert world.unit == pytest.approx(1, abs=1e-4)


def test_editor_chunks_and_dos_padding_pass_without_remark(read):
    assert len(read(b.chunk(0x7001, bytes(30)), b.mesh("m"), tail=b"\x1a\0\0").triangles()) == 1


def test_a_project_file_reads_like_a_model(tmp_path):
    (path := tmp_path / "PROJECT.3DS").write_bytes(b"\x3d\xc2" + b.file([b.mesh("m")])[2:])
    assert len(load(path).triangles()) == 1


def test_names_of_any_length_are_utf_8_or_else_latin_1(read):
    assert read(b.mesh("Tür_стена".encode().decode("latin-1"))).objects.names() == ["Tür_стена"]
    with pytest.warns(FormatWarning, match="not UTF-8 were read as Latin-1"):
        assert read(b.mesh("Tür" * 30)).objects.names() == ["Tür" * 30]


def test_a_project_reads_like_its_scene_and_a_map_projection_is_named(tmp_path):
    settings = b.chunk(0x2D2D) + b.chunk(0xC010, bytes(8))
    (path := tmp_path / "scene.PRJ").write_bytes(b.chunk(0xC23D, settings, b.chunk(0x3D3D, b.mesh("m"))))
    assert_array_equal(load(path).triangles(), [b.TRIANGLE])

    path.write_text('PROJCS["WGS 84 / UTM zone 33N",GEOGCS["WGS 84"]]')
    with pytest.raises(FormatError, match="map projection"):
        load(path)


def spot(*parts):
    return b.light("spot", (0, 0, 5), b.chunk(0x4610, b.floats((0, 0, 0), 20, 40), *parts))


UNSHOWN = {
    "metal shading": [b.material("m", b.chunk(0xA100, b.shorts(4)))],
    "masks of maps": [b.material("m", b.image_map("mask.png", kind=0xA33E))],
    "procedural maps": [b.material("m", b.chunk(0xA320))],
    "face mapping": [b.material("m", b.chunk(0xA088))],
    "falloff of transparency": [b.material("m", b.chunk(0xA052, b.percent(40)))],
    "tints of maps": [b.material("m", b.image_map("blue.png", b.chunk(0xA351, b.shorts(0x80))))],
    "own placing of opacity maps": [
        b.material("m", b.image_map("blue.png"), b.image_map("blue.png", b.chunk(0xA354, b.floats(2)), kind=0xA210))
    ],
    "materials with the name of an earlier one": [b.material("m"), b.material("m"), b.material("m", diffuse=(0, 1, 0))],
    "ambient colours of materials": [
        b.material("m", b.chunk(0xA010, b.color(0, 1, 0))),
        b.material("same", b.chunk(0xA010, b.color(1, 0, 0))),
        b.chunk(0x2100, b.color(0.3, 0.3, 0.3)),
        spot(),
    ],
    "hiding of edges in wire meshes": [b.material("m", b.chunk(0xA085)), b.mesh("a", groups=[("m", [0])], flags=6)],
    "matte objects": [b.mesh("a", extra=b.chunk(0x4013))],
    "projector maps": [spot(b.chunk(0x4653, b.text("slide.gif")))],
    "objects that a light leaves out": [b.light("lamp", (0, 0, 5), b.chunk(0x4654, b.text("a")))],
}


@pytest.mark.parametrize("what", UNSHOWN)
def test_each_feature_that_is_left_out_is_counted(read, painted, what):
    with pytest.warns(FormatWarning, match=rf"skipped: {what} \(1\)$"):
        read(*UNSHOWN[what])


def test_the_early_flag_for_self_illumination_means_all_of_it(painted):
    assert painted(b.chunk(0xA080)).material.emissive == (1, 0, 0)


def test_faces_find_materials_by_name_in_any_order_and_the_rest_are_grey(read):
    mesh = b.mesh("m", faces=[(0, 1, 2)] * 4, groups=[("red", [3, 0]), ("GREEN", [2])])
    obj = read(b.material("green", diffuse=(0, 1, 0)), mesh, b.material("red")).objects[0]
    colors = [obj.materials[slot].color for slot in obj.mesh.face_materials]
    assert_allclose(colors, [(1, 0, 0), [0.588] * 3, (0, 1, 0), (1, 0, 0)])


def test_an_undefined_material_is_named(read):
    with pytest.warns(FormatWarning, match="'gone' is used but not defined"):
        read(b.mesh("m", groups=[("gone", [0])]))


@pytest.mark.parametrize("masks", [None, [0, 0, 0], [1, 2, 4], [0, 0, 1]])
def test_faces_that_share_no_smoothing_bit_are_flat(read, masks):
    assert_allclose(normals_at_origin(read(b.mesh("m", *CORNER, masks=masks))), np.eye(3)[::-1], atol=1e-6)


def test_smoothing_is_weighted_by_angle_and_does_not_pass_through_a_third_face(read):
    sums = np.array([(0, 90, 90), (135, 90, 90), (135, 90, 0)])
    normals = normals_at_origin(read(b.mesh("m", *CORNER, masks=[1, 1 | 1 << 31, 1 << 31])))
    assert_allclose(normals, sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-6)


def test_smoothing_goes_by_index_not_by_position(read):
    points = np.array(CORNER[0])[CORNER[1]].reshape(-1, 3)
    world = read(b.mesh("m", points, np.arange(9).reshape(3, 3), masks=[1, 1, 1]))
    assert_allclose(normals_at_origin(world), np.eye(3)[::-1], atol=1e-6)


def test_a_face_wound_the_other_way_is_smoothed_with_its_neighbours_not_against_them(read):
    world = read(b.mesh("m", CORNER[0], [(0, 1, 2), (0, 1, 3)], masks=[1, 1]))
    assert_allclose(normals_at_origin(world) * 2**0.5, [(0, 1, 1), (0, -1, -1)], atol=1e-6)


def test_back_to_back_faces_in_one_group_still_have_normals(read):
    world = read(b.mesh("m", faces=[(0, 1, 2), (0, 2, 1)], masks=[1, 1]))
    assert_allclose(normals_at_origin(world), [(0, 0, 1), (0, 0, -1)])


def test_a_mesh_among_many_loads_just_as_it_does_alone(read):
    def arrays(obj):
        return [each if each is None else each.tolist() for each in (obj.mesh.points, obj.mesh.faces, obj.mesh.normals)]

    kinds = [
        b.mesh("twins", faces=[(0, 1, 2), (0, 2, 1)], masks=[1, 1]),
        b.mesh("flat", CORNER[0], CORNER[1][1:]),
        b.mesh("creased", *CORNER, masks=[1, 3, 0]),
        b.mesh("empty", [], []),
        b.mesh("cloud", faces=[]),
        b.mesh("large", np.random.default_rng(0).random((9000, 3)), np.arange(9000).reshape(-1, 3), masks=[1] * 3000),
    ]
    alone = [arrays(read(kind).objects[0]) for kind in kinds]

    assert [arrays(obj) for obj in read(*kinds * 3).objects] == alone * 3


@pytest.mark.parametrize(
    ("uvs", "wanted"), [(UVS[:2], [*UVS[:2], (0, 0)]), (UVS * 2, UVS), ([(np.nan, 0), *UVS[1:]], UVS)]
)
def test_odd_uv_lists_are_mended_and_reported(read, uvs, wanted):
    with pytest.warns(FormatWarning, match="mended: .*UVs"):
        assert_array_equal(read(b.mesh("m", uvs=uvs)).objects[0].mesh.uvs, wanted)


def test_a_face_flagged_as_on_the_seam_does_not_run_back_across_the_image(read):
    mesh = read(b.mesh("m", uvs=[(0.9, 0), (0.1, 0), (0.9, 1)], flags=0x1F)).objects[0].mesh
    assert_allclose(mesh.uvs[mesh.faces[0]], [(0.9, 0), (1.1, 0), (0.9, 1)], atol=1e-6)


@pytest.mark.parametrize("share", [b.percent(25), b.chunk(0x31, b.floats(0.25)), b.chunk(0x31, b.floats(25))])
def test_transparency_is_the_opposite_of_opacity_in_any_kind_of_percentage(painted, share):
    assert painted(b.chunk(0xA050, share)).material.opacity == 0.75


def test_byte_colours_and_lone_linear_twins_are_read(painted):
    both = b.chunk(0xA030, b.chunk(0x11, bytes([255, 51, 0])), b.chunk(0x12, bytes([255, 9, 0])))
    assert painted(both).material.specular_color == (1, 0.2, 0)
    assert painted(b.chunk(0xA030, b.chunk(0x13, b.floats(0, 0.5, 1)))).material.specular_color == (0, 0.5, 1)


def test_sides_highlights_and_glow_are_read(painted):
    plain = painted().material
    assert (plain.two_sided, plain.specular, plain.mode) == (False, 0, None)
    parts = [b.chunk(kind, b.percent(share)) for kind, share in [(0xA040, 30), (0xA041, 80), (0xA084, 50)]]
    rich = painted(b.chunk(0xA081), *parts).material
    assert (rich.two_sided, rich.shininess, rich.specular, rich.emissive) == (True, 32, 0.8, (0.5, 0, 0))


@pytest.mark.parametrize(
    ("shading", "plain", "mapped"),
    [(0, "wire", "wire"), (1, "flat", None), (2, "gouraud", "gouraud_mapping_3d"), (3, None, None)],
)
def test_the_shading_type_never_hides_a_texture(painted, shading, plain, mapped):
    kind = b.chunk(0xA100, b.shorts(shading))
    assert (painted(kind).material.mode, painted(kind, b.image_map("blue.png")).material.mode) == (plain, mapped)


def test_a_map_is_found_in_any_case_and_replaces_the_colour_by_its_strength(painted):
    full = painted(b.image_map("BLUE.PNG", b.percent(100))).material
    assert (full.color, full.texture.name) == ((1, 1, 1), "blue.png")
    assert painted(b.image_map("BLUE.PNG", b.percent(20))).material.texture.pixels[0, 0].tolist() == [204, 0, 40, 255]


def test_a_missing_map_is_named_and_the_colour_stays(painted):
    with pytest.warns(FormatWarning, match=r"GONE\.CEL"):
        material = painted(b.image_map("GONE.CEL")).material
    assert (material.color, material.missing_texture) == ((1, 0, 0), "GONE.CEL")


@pytest.mark.parametrize(("flags", "wrap", "blue"), [(None, "repeat", 200), (0x10, "clamp", 200), (0xA, "mirror", 55)])
def test_map_flags_set_tiling_and_negative(painted, flags, wrap, blue):
    texture = painted(
        b.image_map("blue.png", b"" if flags is None else b.chunk(0xA351, b.shorts(flags)))
    ).material.texture
    assert (texture.wrap, texture.pixels[0, 0, 2]) == (wrap, blue)


def test_an_opacity_map_cut_to_8_3_becomes_alpha(painted):
    with pytest.warns(FormatWarning, match="stands in for texture 'A_LONG_N.PNG'"):
        material = painted(b.image_map("blue.png"), b.image_map("A_LONG_N.PNG", kind=0xA210)).material
    assert material.texture.pixels[0, 0].tolist() == [0, 0, 200, 51]


def test_a_missing_map_over_black_shows_grey(read):
    with pytest.warns(FormatWarning):
        world = read(b.material("a", b.image_map("GONE.CEL"), diffuse=(0, 0, 0)), b.mesh("m", groups=[("a", [0])]))
    assert world.objects[0].material.color == (0.588,) * 3


def test_an_opacity_map_replaces_the_transparency(painted):
    material = painted(b.chunk(0xA050, b.percent(100)), b.image_map("a_long_name.png", kind=0xA210)).material
    assert (material.color, material.opacity) == ((1, 0, 0), 1)
    assert material.texture.pixels[0, 0].tolist() == [255, 255, 255, 51]


def test_a_targas_fourth_channel_is_opacity_only_when_the_material_says_so(painted, tmp_path):
    Image.new("RGBA", (1, 1), (9, 9, 9, 0)).save(tmp_path / "skin.tga")
    assert not painted(b.image_map("skin.tga")).material.transparent
    assert painted(b.image_map("skin.tga"), b.image_map("skin.tga", kind=0xA210)).material.transparent


def test_a_reflection_map_is_the_environment(painted):
    material = painted(b.image_map("blue.png", b.percent(40), kind=0xA220)).material
    assert (material.environment.name, material.reflectivity, material.texture) == ("blue.png", 0.4, None)


def test_a_maps_transform_moves_only_its_own_faces_uvs_and_scale_0_means_1(read, painted):
    moves = [b.chunk(kind, b.floats(value)) for kind, value in [(0xA354, 3), (0xA356, 0), (0xA35A, 0.25)]]
    faces = b.mesh("m", faces=[(0, 1, 2)] * 2, uvs=UVS, groups=[("tiles", [1])])
    mesh = read(b.material("tiles", b.image_map("blue.png", *moves)), faces).objects[0].mesh
    assert_allclose(mesh.uvs[mesh.faces], [UVS, [(0, 0.25), (3, 0.25), (0, 1.25)]])
    turned = painted(b.image_map("blue.png", b.chunk(0xA35C, b.floats(180)))).mesh
    assert_allclose(turned.uvs[turned.faces[0]], 1 - np.array(UVS), atol=1e-6)


def test_what_the_engine_cannot_show_is_counted(painted):
    with pytest.warns(FormatWarning, match=r"skipped: shininess maps \(1\), additive blending \(1\)"):
        painted(b.image_map("blue.png", kind=0xA33C), b.chunk(0xA083))


def test_a_background_counts_only_with_its_flag(read, painted):
    backgrounds = (
        b.chunk(0x1200, b.color(0, 1, 0)),
        b.chunk(0x1100, b.text("blue.png")),
        b.chunk(0x1300, b.floats(0.25), b.color(1, 0, 0), b.color(0, 1, 0), b.color(0, 0, 1)),
    )
    assert read(*backgrounds).background == (0, 0, 0)
    assert read(*backgrounds, b.chunk(0x1201)).background == (0, 1, 0)
    assert read(*backgrounds, b.chunk(0x1101)).background.name == "blue.png"
    sky = read(*backgrounds, b.chunk(0x1301)).background
    assert (sky.top, sky.middle, sky.bottom, sky.midpoint) == ((1, 0, 0), (0, 1, 0), (0, 0, 1), 0.25)


def test_lights_are_read_and_ranges_count_only_with_their_flag(read):
    ranges = b.chunk(0x4659, b.floats(2)) + b.chunk(0x465A, b.floats(9))
    world = read(
        b.chunk(0x2100, b.color(0.5, 0.5, 0)),
        b.light("omni", (1, 2, 3), b.color(1, 0.5, 0), ranges, b.chunk(0x4620)),
        b.light(
            "spot",
            (0, 0, 5),
            ranges,
            b.chunk(0x4625),
            b.chunk(0x465B, b.floats(2)),
            b.chunk(0x4610, b.floats(1, 0, 0, 20, 40)),
        ),
    )
    omni, spot = world.lights
    assert (omni.position, omni.color, omni.fade, omni.visible, omni.intensity) == (
        (1, 2, 3),
        (1, 0.5, 0),
        None,
        False,
        1,
    )
    assert isinstance(spot, SpotLight)
    assert (spot.target, spot.hotspot, spot.falloff, spot.fade, spot.intensity) == ((1, 0, 0), 20, 40, (2, 9), 2)
    assert (world.ambient, world.default_lights) == ((0.5, 0.5, 0), False)


def test_a_file_without_lights_gets_the_default_rig(read):
    world = read(b.chunk(0x2100, b.color(0, 0, 0)), b.mesh("m"))
    assert world.default_lights and min(world.ambient) > 0


@pytest.mark.parametrize(("lens", "degrees"), [(50, 48), (160 / 3, 45), (0, 45)])
def test_the_lens_sets_the_horizontal_field_and_fog_ranges_clip_nothing(read, lens, degrees):
    camera = read(b.camera("eye", lens=lens)).cameras["eye"]
    assert camera.project((10 * np.tan(np.radians(degrees / 2)), 0, 0))[0] == pytest.approx(camera.size[0], abs=1e-3)
    assert camera.far is None


def test_positive_roll_tips_up_to_the_right(read):
    assert_allclose(read(b.camera("eye", roll=90)).cameras["eye"].axes[1], (1, 0, 0), atol=1e-9)


@pytest.mark.parametrize("height", [5, -5])
def test_a_camera_that_looks_along_z_takes_minus_x_for_up(read, height):
    assert_allclose(read(b.camera("eye", (0, 0, height))).cameras["eye"].axes[1], (-1, 0, 0), atol=1e-9)
