"""glTF 2.0, for both its suffixes. trimesh packs and unpacks the geometry; the scene around it is done here.

glTF is Y up, so points and transforms turn on the way in and out, and its colours are linear where ours are sRGB.
"""
