"""What a notebook keeps when a real kernel runs it with no page."""

import base64
import io
import re
import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

ROOT = Path(__file__).parents[2]


def test_the_manuals_cells_run_and_each_show_keeps_one_still(tmp_path):
    shutil.copytree(ROOT / "samples/models", tmp_path / "samples/models")
    sources = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs/notebooks.md").read_text("utf-8"), re.S | re.M)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in [*sources, "view"]])
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    assert (tmp_path / "ring.png").exists()
    for cell in [cell for cell in notebook.cells if "render(" not in cell.source]:
        still, widget = cell.outputs
        image = Image.open(io.BytesIO(base64.b64decode(still.data["image/png"])))
        assert image.size == (960, 540) and image.getcolors(100) is None
        assert "application/vnd.jupyter.widget-view+json" in widget.data
