import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import TPath
from engine3d.animation.bank import PathBank
from engine3d.animation.track import CUBIC, LINEAR, Track
from support.gltf_keys import played, random_cubic_keys

FRAMES = [2, 3.5, 11, 12, 20]
BOTH_WIDTHS = pytest.mark.parametrize("channel", ["position", "rotation"])


def cubic_path(channel, loop="hold", frames=FRAMES):
    keys = random_cubic_keys(len(frames), 4 if channel == "rotation" else 3, steepness=0.3)
    track = Track(frames, keys[:, 1], interpolations=[CUBIC] * len(frames), loop=loop, slopes=keys[:, ::2])
    return TPath.from_tracks({channel: track}), lambda frame: played("CUBICSPLINE", frames, keys, frame)


@BOTH_WIDTHS
def test_a_path_and_its_pickle_follow_the_formula(channel):
    path, expected = cubic_path(channel)

    for each in (path, pickle.loads(pickle.dumps(path))):
        assert each.tracks == path.tracks
        for frame in [*FRAMES, *np.linspace(0, 22, 40)]:
            assert_allclose(each.at(frame)[channel], expected(frame), atol=1e-12)


@BOTH_WIDTHS
@pytest.mark.parametrize(("loop", "same_as"), [("hold", 20), ("repeat", 2.7), ("cycle", 2.7), ("ping_pong", 19.3)])
def test_loops_keep_the_slopes(channel, loop, same_as):
    path, expected = cubic_path(channel)
    path.loop = loop

    assert_allclose(path.at(20.7)[channel], expected(same_as), atol=1e-12)


@BOTH_WIDTHS
def test_a_bank_plays_cubic_keys_among_others_each_with_its_offset(channel):
    (path, expected), plain = cubic_path(channel), TPath()
    for frame in (0, 7, 30):
        plain.key(frame, **{channel: (frame, 5, frame**2 / 10)})

    ((rows, values),) = PathBank([plain, path, None, path], [0, 0, 0, 4.25]).samples(channel, 9.5)

    assert rows.tolist() == [0, 1, 3]
    assert_allclose(values, [plain.at(9.5)[channel], expected(9.5), expected(5.25)], atol=1e-12)


@BOTH_WIDTHS
@pytest.mark.parametrize("count", [6, 200], ids=["whole", "excerpt"])
@pytest.mark.parametrize("frame", [15, 20], ids=["added", "replaced"])
def test_a_new_key_changes_only_the_stretches_beside_it(channel, count, frame):
    path, expected = cubic_path(channel, frames=np.arange(count) * 10.0)
    path.key(frame, **{channel: (1, 2, 3)})

    for elsewhere in (4.5, 33.3, 47):
        assert_allclose(path.at(elsewhere)[channel], expected(elsewhere), atol=1e-12)
    alone = TPath().key(0, **{channel: (1, 2, 3)}).at(0)[channel]
    for beside in (frame - 1e-7, frame + 1e-7):
        value = np.array(path.at(beside)[channel])
        assert_allclose(value * np.sign(value @ alone), alone, atol=1e-6)


def test_a_curve_through_no_rotation_at_all_still_gives_one():
    track = Track([0, 2], [(1, 0, 0, 0), (-1, 0, 0, 0)], interpolations=[CUBIC] * 2, slopes=np.zeros((2, 2, 4)))

    assert TPath.from_tracks({"rotation": track}).at(1)["rotation"] == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("slopes", "complaint"), [(None, "need slopes"), ([[0], [0]], "shape"), ([[[0], [np.nan]]], "finite")]
)
def test_bad_slopes_are_refused(slopes, complaint):
    with pytest.raises(ValueError, match=complaint):
        Track([0], [[0]], interpolations=[CUBIC], slopes=slopes)


def test_slopes_that_no_key_reads_are_not_kept():
    assert Track([0], [[0]], interpolations=[LINEAR], slopes=[[[1], [1]]]).slopes is None
