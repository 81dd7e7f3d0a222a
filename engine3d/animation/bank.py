"""Many paths evaluated at once."""

import numpy as np


class PathBank:
    def __init__(self, paths, offsets):
        pass

    def sample(self, channel, frame):
        return np.empty(0, np.intp), np.empty((0, {"rotation": 4, "visible": 1}.get(channel, 3)))
