import numpy as np
import pytest

from engine3d.pipeline.exposure.trees import instance_tree
from engine3d.pipeline.layout.paths import WAVE
from engine3d.pipeline.layout.rays import WALKER


@pytest.mark.parametrize("count", [9, 16, 32, 128, 1024])
def test_a_tree_has_room_for_boxes_that_end_up_in_pairs(count):
    low = np.arange(count)[:, None] * np.array([1.0, 0, 0])
    assert count // 7 <= len(instance_tree(low, low + 1)["nodes"]) <= 2 * count // 3 + 1


def test_waves_and_walkers_are_padded_to_cache_lines():
    assert (WAVE.itemsize % 64, WALKER.itemsize % 128) == (0, 64)
