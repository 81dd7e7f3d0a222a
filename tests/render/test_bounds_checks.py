"""The hard cases, in a process in which every load, store and gather of the compiled code is checked.

A bad access stops that process, so pytest collects the files named checked_*.py only when they are named.
"""

from pathlib import Path

import pytest

from support.stage import output_of, start_python

HERE = Path(__file__).parent
DRAW = """
import numpy as np
from engine3d import Material, TCamera, TWorld, primitives
from engine3d.jit import addresses

truthful = addresses.address_of
# The array stays whole, so only a check can tell that it was declared too short.
addresses.address_of = lambda array: (array.ctypes.data, 1) if {short} else truthful(array)
addresses.addresses_of = lambda arrays: zip(*[(0, 0) if one is None else addresses.address_of(one) for one in arrays])
world = TWorld()
world.add(primitives.cube(), material=Material(texture=np.ones((5, 5))))
print(TCamera(size=(37, 20)).render(world).alpha.max())
"""
NO_CORE_FILE = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"


@pytest.mark.parametrize(
    "name",
    [
        "checked_random_scenes.py",
        "checked_extreme_values.py",
        "checked_normals.py",
        "checked_mipmaps.py",
        "checked_environments.py",
        "checked_crowds.py",
        "checked_characters.py",
        "checked_light.py",
        "checked_edges.py",
        "../tracing/checked_scenes.py",
        "../tracing/checked_values.py",
        "../tracing/test_filter.py",
        "test_antialiasing.py",
        "test_coverage.py",
        "test_drafts.py",
        "test_balls.py",
        "test_cloud_estimates.py",
        "test_coincident.py",
        "test_hidden_surfaces.py",
        "test_instances.py",
        "test_section.py",
        "test_distortion.py",
        "test_crossings.py",
        "test_draw_order.py",
        "test_ink.py",
    ],
)
def test_the_hard_cases_pass_and_reach_outside_no_array(tmp_path, name):
    code = f"import sys, pytest; sys.exit(pytest.main(['-q', '-p', 'no:cacheprovider', {str(HERE / name)!r}]))"
    assert " passed" in output_of(start_python(code, tmp_path, ENGINE3D_CHECK_BOUNDS=1))


@pytest.mark.parametrize(
    "short",
    [
        "array.shape == (20, 37, 3)",
        "array.dtype == 'f4' and array.ndim == 2",
        "array.dtype == 'i4' and array.ndim == 3",
    ],
    ids=["the picture's stores", "the vertices' loads", "the texture's gathers"],
)
def test_the_checks_are_live_in_the_real_kernels(tmp_path, short):
    pytest.importorskip("resource")
    code = NO_CORE_FILE + DRAW.format(short=short)
    assert output_of(start_python(code, tmp_path, ENGINE3D_CHECK_BOUNDS=None)) == "255"
    with start_python(code, tmp_path, ENGINE3D_CHECK_BOUNDS=1) as checked:
        assert checked.communicate()[0] == ""
    assert checked.returncode < 0
