"""glTF 2.0, for both its suffixes.

glTF is Y up, so points and transforms turn on the way in and out, and its colours are linear where ours are sRGB.
"""
