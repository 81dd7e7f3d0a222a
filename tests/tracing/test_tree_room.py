import numpy as np
import pytest

from engine3d.pipeline.exposure.trees import instance_tree


@pytest.mark.parametrize("count", [9, 16, 32, 128, 1024])
def test_a_tree_has_room_for_boxes_that_end_up_in_pairs(count):
    low = np.arange(count)[:, None] * np.array([1.0, 0, 0])
    assert count // 7 <= len(instance_tree(low, low + 1)["nodes"]) <= 2 * count // 3 + 1
