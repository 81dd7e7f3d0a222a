"""One triangle, upright in the XZ plane, in each text format."""

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
OBJ = f"mtllib my paints.mtl\no Tür 門\n{POINTS}usemtl Red #1\nf 1 2 3\n"
MTL = "newmtl Red #1\nKd 1 0 0 # pure\nTr 0.25\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\n"
STL = f"solid Tür 門\n{FACET}endsolid Tür 門\n"
XYZ = "property float x\nproperty float y\nproperty float z\n"
INDICES = "property list uchar int vertex_indices\n"
PLY = f"ply\nformat ascii 1.0\ncomment Tür 門\nelement vertex 3\n{XYZ}element face 1\n{INDICES}end_header\n"
PLY += "0 0 0\n1 0 0\n0 0 1\n3 0 1 2\n"
TEXTS = {"obj": OBJ, "stl": STL, "ply": PLY}
