"""Random DXF files of 3DFACEs, LINEs and polyfaces, in the styles that programs write. A record is a list of tags."""

import random
from itertools import count

PAGES = {"cp1252": "Gelände", "cp1251": "Рельеф", "cp932": "地形表", "utf-8": "Łąka地"}
OPTIONAL = {
    62: (0, 1, 5, 7, 256, -3, "3.0"),
    420: (0x102030, 0xFF8000),
    440: (0x2000080, 0x1000000),
    6: ("DASHED", "dashed", "BYBLOCK", "unknown"),
    48: (0.5, 2),
    370: (-2, 13, 70),
    60: (0, 0, 1),
    67: (0,),
    347: ("0", "A1"),
}
XDATA = [(1001, "ACAD"), (1000, "8"), (1002, "{"), (1010, 1), (1020, 2), (1030, 3), (1070, 4), (1002, "}")]
ODD_TAGS = [
    *(
        [tag]
        for tag in [(39, 2), (38, 5), (67, 1), (999, "a comment"), (8, "twice"), (62, 2), (330, "1E"), (330, "1F")]
    ),
    *(
        [tag]
        for tag in [(71, 99), (72, 0), (70, 8), (70, 192), (70, -1), (30, 9), (5, ""), (1001, "ACAD"), (5, "FFF0")]
    ),
    [(10, 1), (20, 2), (30, 3)],
    [(102, "{ACAD_REACTORS"), (330, "1E"), (102, "}")],
    [(101, "Embedded Object")],
    [(1001, "ACAD"), (1000, "é" * 200)],
    [(1001, "ACAD"), (1000, "é")],
]
ODD_NUMBERS = ["nan", "-inf", "1e300", "1_0", "+.5", "-0.0", "0" * 300 + "1"]
BAD_NUMBERS = ["1,5", "", "1.0D+00", "1\0", "1 2"]


class RandomDrawing:
    """One file's style. With `oddness`, that share of its records is spoilt in some way."""

    def __init__(self, seed, oddness=0.0):
        self.random, self.oddness, self.handles = random.Random(seed), oddness, count(0x100)
        choice = self.random.choice
        self.modern, self.encoding = choice([True, False]), choice(list(PAGES))
        self.has_handles, self.optional = self.modern or choice([True, False]), choice([0, 0.1, 0.4])
        self.number, self.code = choice(["%r", "%.3f", "%.9E", "%12.4f", "%.10g"]), choice(["%s", "%3s", "%6s"])
        self.padding, self.line_end = choice(["", "", "  ", "\t"]), choice(["\n", "\r\n"])
        self.layers = ["0", "wall", "WALL", "frozen", "a/b", "", "LINE", PAGES[self.encoding]][: choice([2, 8, 8])]
        self.origin, self.steps = choice([0, -3, 5_403_000.125]), choice([3, 9])

    def point(self, code, place=None):
        place = place or [self.origin + 3 * self.random.randrange(self.steps) / self.steps for _ in range(3)]
        return [(code + 10 * axis, self.number % value) for axis, value in enumerate(place)]

    def record(self, kind, owner, *tags):
        head = [(0, kind)] + [(5, f"{next(self.handles):X}")] * self.has_handles
        look = [(8, self.random.choice(self.layers))]
        look += [(code, self.random.choice(values)) for code, values in OPTIONAL.items() if self.chance(self.optional)]
        if self.modern:
            look = [(330, owner), (100, "AcDbEntity"), *look, (100, "AcDb" + kind.title())]
        return self.spoilt([*head, *look, *tags, *XDATA * self.chance(self.optional)])

    def chance(self, share):
        return self.random.random() < share

    def spoilt(self, record):
        if self.chance(self.oddness):
            place, way = self.random.randrange(1, len(record)), self.random.random()
            if way < 0.6:  # between two points, not within one
                place = self.random.choice(
                    [at for at, tag in enumerate([*record, (1,)]) if at and tag[0] % 1000 // 20 != 1]
                )
                record[place:place] = self.random.choice(ODD_TAGS)
            elif way < 0.75:
                corner = self.random.randrange(4)
                record = [tag for tag in record if tag[0] not in (10 + corner, 20 + corner, 30 + corner)]
            elif way < 0.99:
                record[place] = (record[place][0], self.random.choice(ODD_NUMBERS[2 * (record[place][0] > 39) :]))
            else:
                record[place] = (record[place][0], self.random.choice(BAD_NUMBERS))
        return record

    def face(self, owner):
        corners = [self.point(10 + corner) for corner in range(4)]
        corners[3] = self.random.choice([corners[3], [(code + 1, value) for code, value in corners[2]], []])
        hiding = [(70, self.random.randrange(16))] * self.chance(self.optional)
        return [self.record("3DFACE", owner, *(tag for corner in corners for tag in corner), *hiding)]

    def line(self, owner):
        axes, extrusion = (
            self.random.choice([2, 3]),
            [(39, 0), *self.point(210, (0, 0, -1))] * self.chance(self.optional),
        )
        return [self.record("LINE", owner, *self.point(10)[:axes], *self.point(11)[:axes], *extrusion)]

    def polyface(self, owner):
        records = [self.record("POLYLINE", owner, (66, 1), *self.point(10, (0, 0, 0)), (70, 64), (71, 5), (72, 1))]
        vertices = [("VERTEX", *self.point(10), (70, 192)) for _ in range(5)]
        for _ in range(self.random.randint(1, 4)):
            numbers = self.random.sample(range(1, 6), self.random.choice([2, 3, 3, 4]))
            signed = [-number if self.chance(0.2) else number for number in numbers] + [0] * self.chance(0.3)
            face = ("VERTEX", *self.point(10, (0, 0, 0)), (70, 128), *zip((71, 72, 73, 74), signed, strict=False))
            vertices.insert(self.random.choice([len(vertices)] * 3 + [2]), face)
        records += [self.record(kind, "2A", *tags) for kind, *tags in vertices]
        return records + [self.record("SEQEND", "2A")] * (not self.chance(self.oddness))

    def other(self, owner):
        corners = [tag for corner in range(4) for tag in self.point(10 + corner)]
        return [self.record(self.random.choice(["SOLID", "SOLID", "POINT", "VERTEX", "SEQEND"]), owner, *corners)]

    def entities(self, count, owner="1F"):
        makers = self.random.choices(
            [self.face, self.line, self.polyface, self.other], [9, 6, 2, 20 * self.oddness], k=count
        )
        return [record for make in makers for record in make(owner)]

    def sort_table(self, entities):
        """Return the objects that give some of the model space's entities other places in the draw order."""
        handles = [dict(record).get(5, "1") for record in self.random.sample(entities, 4)]
        pairs = [
            tag
            for pair in zip(handles, [*handles[1:3], "0", "105"], strict=True)
            for tag in zip((331, 5), pair, strict=True)
        ]
        return [
            [(0, "DICTIONARY"), (5, "30"), (330, "1F"), (100, "AcDbDictionary"), (3, "ACAD_SORTENTS"), (360, "31")],
            [(0, "SORTENTSTABLE"), (5, "31"), (330, "30"), (100, "AcDbSortentsTable"), (330, "1F"), *pairs],
        ]

    def file(self, entities, blocks=(), objects=()):
        version = "AC1024" if self.encoding == "utf-8" else "AC1015" if self.modern else "AC1009"
        header = [(9, "$ACADVER"), (1, version), (9, "$DWGCODEPAGE"), (3, self.encoding.replace("cp", "ANSI_"))]
        sorting = [(102, "{ACAD_XDICTIONARY"), (360, "30"), (102, "}")] * bool(objects)
        tables = {
            "LTYPE": [[(2, "DASHED"), (73, 2), (40, 0.75), (49, 0.5), (49, -0.25)]],
            "LAYER": [[(2, "wall"), (62, 3), (6, "DASHED")], [(2, "frozen"), (70, 1), (62, 4)]],
            "BLOCK_RECORD": [[(5, "1F"), *sorting, (2, "*Model_Space")], [(5, "1E"), (2, "*Paper_Space")]],
        }
        entries = [
            [(0, "TABLE"), (2, name), *(tag for row in rows for tag in [(0, name), *row]), (0, "ENDTAB")]
            for name, rows in tables.items()
        ]
        sections = {"HEADER": [header], "TABLES": entries, "BLOCKS": blocks, "ENTITIES": entities, "OBJECTS": objects}
        tags = []
        for name, records in sections.items():
            tags += [(0, "SECTION"), (2, name), *(tag for record in records for tag in record), (0, "ENDSEC")] * bool(
                records
            )
        lines = [f"{self.code % code}\n{value}{self.padding}\n" for code, value in [*tags, (0, "EOF")]]
        return "".join(lines).replace("\n", self.line_end).encode(self.encoding, "replace")
