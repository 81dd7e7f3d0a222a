"""What the tests of the XML formats share."""

import io
import re

from PIL import Image

BILLION_LAUGHS = (
    '<!DOCTYPE a [<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9)) + "]>"
)


def png(color):
    Image.new("RGB", (2, 2), color).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def mutate_xml(data, rng):
    """Return XML that is still well formed, with a few values replaced, or elements dropped or repeated."""
    awkward = b"0,-1,1,2,3,7,99999999999,1e308,1e-320,nan,inf,0.5,x,#a,,0 0 0".split(b",")
    values = rb'(?<=")[^"<>=]*(?="[ />])|(?<=[> ])[-\d.]+(?=[ <])'
    elements = rb"<[^<>]*/>|<([\w:]+)[^<>]*>[^<>]*</\1>"
    for _ in range(rng.choice((1, 1, 2, 4))):
        found = list(re.finditer(pattern := rng.choice((values, values, elements)), data))
        one, other = rng.choice(found), rng.choice(found)
        patch = rng.choice([other[0], *(awkward if pattern is values else [b"", one[0] * 2])])
        data = data[: one.start()] + patch + data[one.end() :]
    return data
