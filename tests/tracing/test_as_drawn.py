"""Where no light bounces and no shadow falls, a traced picture is the drawn one."""

import numpy as np
import pytest

import engine3d as e
from engine3d import DirectionalLight, Material, Mesh, TCamera, Texture, TPath, primitives
from support.rigs import random_character
from support.traced import assert_as_drawn, dark_world, glowing, matte, quad

pytestmark = pytest.mark.filterwarnings("error")

CAMERA = TCamera((1.5, -5, 2.5), fov=35, size=(64, 48))
BALL, CARD = primitives.sphere(1.3), quad((0, 0, 0), (1.6, 0, 0), (0, 0.3, 1.2))
_rows, _columns = np.mgrid[:32, :32] / 32
BLOTS = 0.5 + 0.45 * np.sin(2 * np.pi * np.stack([_rows, _columns, _rows + _columns, _rows - 2 * _columns], axis=-1))
TILTS = BLOTS[..., :3] * (0.7, 0.7, 0) + (0.15, 0.15, 0.9)


def lit_world(**fields):
    lights = [DirectionalLight((1, 1.5, -1), intensity=0.8), DirectionalLight((-2, 1, 0.5), intensity=0.3)]
    return dark_world(**{"lights": lights, "background": "slategray"} | fields)


def paint(color="orange", **fields):
    return Material(color, **{"roughness": 0.6} | fields)


def test_instances_may_be_mirrored_and_unevenly_scaled():
    world, ring = lit_world(), primitives.torus(0.5, 0.2)
    group = world.add(scale=(1, 0.6, 1.3), rotation=(0, 15, 0))
    for x, scale in ((-1.4, (1, 1, 1)), (0, (-1, 1, 2)), (1.4, (-0.7, -1.4, -1))):
        fields = {"position": (x, 0, 0), "rotation": (50, 20 * x, 0), "scale": scale, "parent": group}
        world.add(ring, material=paint(two_sided=False), **fields)
    assert_as_drawn(CAMERA, world)


def test_skins_morphs_paths_and_hiding_go_by_the_frame():
    world, _ = random_character(np.random.default_rng(3), primitives.sphere(0.7), material=paint())
    world.ambient, world.lights = 0, lit_world().lights
    path = TPath().key(0, position=(-1, 0, 1), visible=True).key(8, position=(1, 0, 1), visible=False)
    world.add(primitives.cube(0.6), material=paint("teal"), path=path)
    world.add(BALL, hidden=True)
    world.add(BALL, mode="invisible")
    camera = TCamera.framing(world, frames=(0, 4.5, 9), size=(64, 48))
    for frame in (0, 4.5, 9, 0):
        assert_as_drawn(camera, world, frame)


@pytest.mark.parametrize("hatch", [None, 0.4])
def test_a_section_cuts_and_caps_as_it_moves(hatch):
    world = lit_world(section=e.Section(normal=(0.2, -1, 0.3), material=paint("red"), hatch=hatch))
    world.add(primitives.torus(1, 0.5), material=paint())
    for y in (0, -0.4, 0.3):
        world.section.point = 0, y, 0
        assert_as_drawn(CAMERA, world)


_points, _faces = len(BALL.points), len(BALL.faces)
MESHES = {
    "several materials": BALL.replace(face_materials=np.arange(_faces) * 3 // _faces),
    "point colours": BALL.replace(colors=0.5 + BALL.points / 2.7),
    "point alphas": CARD.replace(alphas=[0, 0.4, 1, 0.7]),
    "face colours": primitives.cube().replace(face_colors=np.random.default_rng(0).random((12, 3))),
    "no normals": Mesh(BALL.points, BALL.faces),
    "mixed winding": BALL.replace(faces=np.where(np.arange(_faces)[:, None] % 2, BALL.faces, BALL.faces[:, ::-1])),
}


@pytest.mark.parametrize("name", MESHES)
def test_meshes(name):
    world = lit_world()
    world.add(MESHES[name], materials=[paint("white"), paint("red"), paint("gold", metallic=1)])
    assert_as_drawn(CAMERA, world)


def _mapped(name, **fields):
    return paint(maps={name: Texture(BLOTS, scale=2)}, **fields)


MATERIALS = {
    **{
        f"wrap {wrap}": paint("white", texture=Texture(BLOTS[..., :3], wrap=wrap, scale=(2, 1.5), rotation=20))
        for wrap in ("repeat", "clamp", "mirror")
    },
    "nearest": paint("white", texture=Texture(BLOTS[::8, ::8, :3], filter="nearest", offset=(0.1, 0.3))),
    "second UVs": paint("white", texture=Texture(BLOTS[..., :3], uv_set=1), maps={"metallic_roughness": BLOTS}),
    "cutoff": paint("white", texture=BLOTS, alpha_cutoff=0.4),
    "unlit": paint("white", texture=BLOTS[..., :3], unlit=True),
    "metallic_roughness": _mapped("metallic_roughness", roughness=1),
    "emissive": _mapped("emissive", emissive="white", emissive_strength=0.6),
    "reflectance": _mapped("reflectance", color="black", ior=3),
    "reflectance_color": _mapped("reflectance_color", color="black", ior=3),
    "clearcoat": _mapped("clearcoat", color="navy", clearcoat=1, clearcoat_roughness=0.4),
    "clearcoat_roughness": _mapped("clearcoat_roughness", color="navy", clearcoat=1, clearcoat_roughness=1),
    "clearcoat_normal": paint("navy", clearcoat=1, clearcoat_roughness=0.4, maps={"clearcoat_normal": TILTS}),
    "sheen": _mapped("sheen", color="black", sheen="white"),
    "sheen_roughness": _mapped("sheen_roughness", color="black", sheen="white", sheen_roughness=1),
    "occlusion": _mapped("occlusion"),
}


@pytest.mark.parametrize("name", MATERIALS)
def test_textures_and_maps(name):
    world, mesh = lit_world(), CARD if name == "cutoff" else BALL
    world.add(mesh.replace(second_uvs=mesh.uvs[:, ::-1] * 2), material=MATERIALS[name])
    assert_as_drawn(CAMERA, world)


@pytest.mark.parametrize("name", ["normal", "bump"])
@pytest.mark.parametrize("case", ["front", "back", "mirrored UVs", "mirrored", "stretched", "tangents", "turned map"])
def test_normal_and_bump_maps(name, case):
    world, mesh = lit_world(), CARD
    if case == "mirrored UVs":
        mesh = CARD.replace(uvs=CARD.uvs * (-1, 1))
    if case == "tangents":
        mesh = CARD.with_normals().replace(tangents=[(-1, 0, 0, -1)] * 4)
    texture = Texture(TILTS) if name == "normal" else Texture(BLOTS[..., 2], strength=5)
    texture = texture.replace(rotation=50, scale=(1, -1)) if case == "turned map" else texture
    scale = {"mirrored": (-1, 1, 1), "stretched": (0.5, 3, 1.2)}.get(case, 1)
    world.add(mesh, material=paint(maps={name: texture}), scale=scale, rotation=(0, 0, 170 if case == "back" else 0))
    assert_as_drawn(CAMERA, world)


def test_a_transmission_map_makes_part_of_a_face_glass():
    world = lit_world(lights=[])
    world.add(CARD, material=_mapped("transmission", transmission=1, roughness=0, reflectance=0))
    assert_as_drawn(CAMERA, world)


LIGHTS = {
    "spot": e.SpotLight((1, -1, 2), (0, 0, 0), hotspot=25, falloff=60),
    "fading": e.PointLight((0, 0, 0.8), fade=(1, 2.2), color="gold"),
    "inverse square": e.PointLight((0, 1, 0.8), inverse_square=True),
}


@pytest.mark.parametrize("name", LIGHTS)
def test_lamps(name):
    world = lit_world(lights=[LIGHTS[name], DirectionalLight((0, 0, -1), visible=False)])
    world.add(primitives.plane(5), material=paint("white"))
    assert_as_drawn(CAMERA, world)


@pytest.mark.parametrize("fields", [{}, {"exposure": 2.5}, {"exposure": 0.4, "tone_curve": "none"}, {"ambient": 0.6}])
def test_the_default_rig_the_exposure_and_the_tone_curve(fields):
    world = e.TWorld(background="slategray", **fields)
    world.add(BALL, material=matte((0.7, 0.4, 0.2)))
    assert_as_drawn(CAMERA, world)


@pytest.mark.parametrize("background", ["white", "navy", "transparent", e.Gradient("white", "tan")], ids=str)
def test_ink_and_paper(background):
    world = e.TWorld(background=background)
    world.add(primitives.cube(), mode="hidden_line")
    world.add(CARD, material=Material("ink", unlit=True), position=(0, 2, 0), scale=0.5)
    world.add(CARD, material=Material("paper"), position=(1, -2, 0), scale=0.4)
    assert_as_drawn(CAMERA, world)


LENSES = {
    "near and far": {"near": 4.9, "far": 6.5},
    "shift": {"shift": (0.2, -0.1), "roll": 25},
    "pixel aspect": {"pixel_aspect": 1.7},
    "skew": {"skew": 0.2},
    "orthographic": {"ortho_height": 4, "shift": (0.1, 0.1), "pixel_aspect": 0.8},
    "orthographic from within": {"ortho_height": 4, "position": (0.15, -0.5, 0.25)},
    "orthographic, cut": {"ortho_height": 4, "near": 4.9, "far": 6.5},
    "distortion": {"distortion": (-0.3, 0.1, 0.01, 0.02), "fov": 50, "shift": (0.05, 0)},
}
_SKY = e.Environment(np.tile(BLOTS[..., :3], (1, 2, 1)), rotation=40)


@pytest.mark.parametrize("name", LENSES)
@pytest.mark.parametrize("background", [BLOTS[..., :3], _SKY], ids=["image", "panorama"])
def test_lenses(name, background):
    world = lit_world(background=background)
    world.add(BALL, material=paint())
    world.add(primitives.grid(4, divisions=2), material=Material("yellow"))
    assert_as_drawn(CAMERA.replace(**LENSES[name]), world)


BACKGROUNDS = {
    "colour": "tan",
    "gradient": e.Gradient("navy", "white"),
    "image": BLOTS[..., :3],
    "transparent": "transparent",
    "panorama": _SKY.replace(intensity=2),
    "blurred": _SKY.replace(blur=0.5),
    "studio": e.Environment(),
}


@pytest.mark.parametrize("name", BACKGROUNDS)
@pytest.mark.parametrize("cover", [None, 0, 1], ids=["bare", "through a pane", "through a solid"])
def test_backgrounds(name, cover):
    world = lit_world(background=BACKGROUNDS[name], exposure=1.3, lights=[])
    world.add(primitives.cube(0.8), material=glowing(0.3))
    drawn = CAMERA.render(world, antialias=True)
    if cover is not None:
        air = Material(roughness=0, transmission=1, ior=1, thickness=cover, reflectance=0)
        world.add(primitives.sphere(1.3), material=air)
    traced = CAMERA.trace(world, samples=16)
    gaps = np.abs(np.asarray(traced).astype(int) - np.asarray(drawn))
    assert np.percentile(gaps, 95) <= 3


EFFECTS = {
    "tunnel": {},
    "sphere": {"shape": "sphere"},
    "planes": {"shape": "planes", "fog": 1500, "fog_color": "teal"},
    "torus": {"shape": "torus"},
    "ripple": {"ripple": 0.2, "fog": 3000},
    "blend": {"blend_shape": "sphere", "grid": True},
}


@pytest.mark.parametrize("name", EFFECTS)
def test_backdrops_hide_faces_and_lines(name):
    texture = 0.3 + BLOTS[::8, ::8, :3] / 4
    world = lit_world(backdrop=e.Effect(**EFFECTS[name], texture=texture, scale=0.012, rotation=(10, 0, 20)))
    world.add(primitives.cube((12, 0.5, 0.5)), material=glowing(0.4), rotation=(0, 50, 0))
    world.add(primitives.grid(14, divisions=2), rotation=(80, 0, 0), material=Material("yellow"))
    assert_as_drawn(TCamera((0.5, -2.5, 1), fov=100, size=(64, 48)), world)
    assert_as_drawn(TCamera((1, -1, 9), near=8, size=(64, 48)), world)


@pytest.mark.parametrize("background", ["slategray", "transparent"])
def test_lines_dots_clouds_and_edges_lie_over_the_picture_where_no_face_hides_them(background):
    world = lit_world(background=background)
    world.add(primitives.cube(1.4), material=paint(), edges=e.Edges("red", width=2))
    world.add(primitives.cube(2.2), mode="wire", material=Material("cyan", opacity=0.6))
    world.add(primitives.sphere(1.5, segments=8, rings=4), mode="dots", material=Material("lime", line_width=2))
    world.add(Mesh(np.random.default_rng(0).uniform(-2, 2, (20, 3))), material=Material("pink", point_size=5))
    assert_as_drawn(CAMERA, world)


def test_overlays_lie_on_the_colours_but_not_in_the_light():
    world = lit_world()
    world.add(BALL, material=paint())
    bare = CAMERA.trace(world, samples=4).linear
    world.add(e.Label("ball", position=(0, 0, 1.3)))
    assert np.array_equal(CAMERA.trace(world, samples=4).linear, bare)
    assert_as_drawn(CAMERA, world)
