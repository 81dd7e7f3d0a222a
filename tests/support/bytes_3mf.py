"""Small 3MF files, written by hand."""

import io
import zipfile

CORNERS = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (0, 0, 3)]


def mesh(id=1, triangles=('v1="0" v2="1" v3="2"',), attributes="", more=""):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
    faces = "".join(f"<triangle {each}/>" for each in triangles)
    body = f"<vertices>{vertices}</vertices><triangles>{faces}</triangles>{more}"
    return f'<object id="{id}" {attributes}><mesh>{body}</mesh></object>'


def assembly(id, *components):
    return (
        f'<object id="{id}"><components>{"".join(f"<component {each}/>" for each in components)}</components></object>'
    )


def model(resources, items=('objectid="1"',), attributes=""):
    spaces = 'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="urn:m" xmlns:p="urn:p"'
    build = "".join(f"<item {each}/>" for each in items)
    return f"<model {spaces} {attributes}><resources>{resources}</resources><build>{build}</build></model>"


def archive(root, others=(), method=zipfile.ZIP_DEFLATED):
    link = 'Target="/3D/Root%20Model.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"'
    files = {"_rels/.rels": f"<Relationships><Relationship {link}/></Relationships>", "3d/root model.model": root}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        for name, content in (files | dict(others)).items():
            packed.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()
