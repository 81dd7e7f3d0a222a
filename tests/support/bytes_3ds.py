"""Small 3DS files built with `struct` alone, so that the reader is not tested against its own layouts."""

import struct

import numpy as np

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
POSITION, ROTATION, SCALE, FOV, ROLL, COLOR, MORPH, HOTSPOT, FALLOFF, HIDE = range(0xB020, 0xB02A)
MESH_NODE, CAMERA_NODE, CAMERA_TARGET, OMNI_NODE, SPOT_TARGET, SPOT_NODE = range(0xB002, 0xB008)
_PAYLOAD_BEFORE_CHILDREN = {0x4D4D: 0, 0x3D3D: 0, 0xB000: 0, 0x4100: 0, 0xAFFF: 0, 0xA200: 0, 0x4600: 12, 0x4610: 20}


def chunk(kind, *parts):
    body = b"".join(parts)
    return struct.pack("<HI", kind, 6 + len(body)) + body


def text(name):
    return name.encode("latin-1") + b"\0"


def floats(*values):
    return b"".join(np.asarray(value, "<f4").tobytes() for value in values)


def shorts(*values):
    return b"".join(np.asarray(value, "<u2").tobytes() for value in values)


def file(scene, nodes=None):
    keyframer = b"" if nodes is None else chunk(0xB000, *nodes)
    return chunk(0x4D4D, chunk(0x0002, struct.pack("<I", 3)), chunk(0x3D3D, *scene), keyframer)


def mesh(
    name, points=TRIANGLE, faces=((0, 1, 2),), *, uvs=None, matrix=None, masks=None, groups=(), flags=7, extra=b""
):
    """`matrix` is the X axis, Y axis, Z axis and origin; `groups` are (material, faces) pairs."""
    children = [chunk(0x4130, text(material), shorts(len(rows), rows)) for material, rows in groups]
    if masks is not None:
        children.append(chunk(0x4150, np.asarray(masks, "<u4").tobytes()))
    parts = [
        chunk(0x4110, shorts(len(points)), floats(points)),
        b"" if uvs is None else chunk(0x4140, shorts(len(uvs)), floats(uvs)),
        b"" if matrix is None else chunk(0x4160, floats(matrix)),
        chunk(0x4120, shorts(len(faces), [(*face, flags) for face in faces]), *children),
    ]
    return chunk(0x4000, text(name), extra, chunk(0x4100, *parts))


def color(red, green, blue):
    return chunk(0x0010, floats(red, green, blue))


def percent(value):
    return chunk(0x0030, struct.pack("<h", value))


def material(name, *parts, diffuse=(1, 0, 0)):
    return chunk(0xAFFF, chunk(0xA000, text(name)), chunk(0xA020, color(*diffuse)), *parts)


def image_map(name, *parts, kind=0xA200):
    return chunk(kind, chunk(0xA300, text(name)), *parts)


def camera(name, position=(0, -10, 0), target=(0, 0, 0), roll=0, lens=50):
    return chunk(
        0x4000, text(name), chunk(0x4700, floats(position, target, roll, lens), chunk(0x4720, floats(0, 1000)))
    )


def light(name, position, *parts):
    return chunk(0x4000, text(name), chunk(0x4600, floats(position), *parts))


def track(kind, *keys, flags=0):
    """Each key is (frame, value) or (frame, value, {mask bit: number})."""
    packed = []
    for frame, value, *shape in keys:
        numbers = dict(*shape)
        start = struct.pack("<iH", frame, sum(numbers)) + floats([numbers[bit] for bit in sorted(numbers)])
        packed.append(start + (text(value) if isinstance(value, str) else floats(value)))
    return chunk(kind, struct.pack("<H8xI", flags, len(keys)), *packed)


def node(name, *parts, kind=MESH_NODE, parent=0xFFFF, id=None, flags=0, instance=None, pivot=None, at=None):
    return chunk(
        kind,
        b"" if id is None else chunk(0xB030, shorts(id)),
        chunk(0xB010, text(name), shorts(flags, 0, parent)),
        b"" if instance is None else chunk(0xB011, text(instance)),
        b"" if pivot is None else chunk(0xB013, floats(pivot)),
        b"" if at is None else track(POSITION, (0, at)),
        *parts,
    )


def walk(data, start=0, end=None):
    """Yield (id, start, end) for every chunk, parents first."""
    while start < (len(data) if end is None else end):
        kind, length = struct.unpack_from("<HI", data, start)
        yield kind, start, start + length
        skip = 0 if 0xB001 <= kind <= 0xB007 else _PAYLOAD_BEFORE_CHILDREN.get(kind)
        if kind == 0x4000:
            skip = data.index(0, start + 6) - start - 5
        elif kind == 0x4120:
            skip = 2 + 8 * struct.unpack_from("<H", data, start + 6)[0]
        if skip is not None:
            yield from walk(data, start + 6 + skip, start + length)
        start += length


def payloads(data, kind):
    """Return the bytes after the header of every chunk of a kind."""
    return [data[start + 6 : end] for found, start, end in walk(data) if found == kind]


def every_feature():
    """Return a file with one of nearly everything that the reader knows, which asks for the image "map.png"."""
    square = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 1)]
    spot = chunk(0x4610, floats((0, 0, 0), 20, 40), chunk(0x4630), chunk(0x4641, floats(1, 4), shorts(512)))
    bump = image_map("map.png", chunk(0xA252, shorts(20)), chunk(0xA356, floats(3)), kind=0xA230)
    diffuse = image_map(
        "map.png", percent(50), chunk(0xA351, shorts(2)), chunk(0xA354, floats(2)), chunk(0xA35C, floats(30))
    )
    scene = [
        material(
            "paint",
            diffuse,
            bump,
            image_map("map.png", kind=0xA210),
            chunk(0xA040, percent(30)),
            chunk(0xA100, shorts(2)),
        ),
        material("wire", chunk(0xA085), chunk(0xA087, floats(2)), chunk(0xA050, chunk(0x0031, floats(0.5)))),
        chunk(0x0100, floats(2)) + chunk(0x2100, color(0.1, 0.2, 0.3)),
        chunk(0x1300, floats(0.5), color(1, 0, 0), color(0, 1, 0), color(0, 0, 1)) + chunk(0x1301),
        mesh(
            "quad",
            square,
            [(0, 1, 2), (0, 3, 2)],
            uvs=np.array(square)[:, :2],
            matrix=[(-2, 0, 0), (0, 1, 0), (0, 0, 1), (1, 2, 3)],
            masks=[1, 3],
            groups=[("paint", [0]), ("wire", [1])],
        ),
        camera("eye"),
        light(
            "spot", (0, 0, 5), color(1, 1, 1), chunk(0x4625), chunk(0x465A, floats(9)), chunk(0x465B, floats(2)), spot
        ),
    ]
    turning = track(ROTATION, (0, (0, 0, 0, 0)), (10, (5, 0, 0, 1), {1: 0.5, 8: 0.3}), (20, (1, 1, 0, 0)), flags=3)
    nodes = [
        chunk(0xB00A, shorts(5), text("scene"), struct.pack("<I", 20)) + chunk(0xB008, struct.pack("<II", 0, 20)),
        node("$$$DUMMY", turning, track(SCALE, (0, (1, 1, 1)), (9, (2, 1, 3))), instance="group", id=0),
        node("quad", track(HIDE, (5, ()), (8, ())), pivot=(1, 0, 0), parent=0, at=(1, 2, 3), id=1),
        node("quad", instance="twin", parent=3, id=2),
        node("eye", track(FOV, (0, 40), (20, 60)), track(ROLL, (0, 0), (20, 90)), kind=CAMERA_NODE, parent=0, id=3),
        node("eye", track(POSITION, (0, (0, 0, 0)), (20, (1, 1, 1))), kind=CAMERA_TARGET, parent=1, id=4),
        node("spot", track(COLOR, (0, (1, 0, 0)), (20, (0, 1, 0))), track(HOTSPOT, (0, 10)), kind=SPOT_NODE, id=5),
        node("spot", kind=SPOT_TARGET, at=(1, 1, 0), id=6),
        node("quad", instance="mark", parent=6, id=7),
    ]
    return file(scene, nodes)
