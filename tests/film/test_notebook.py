"""What a real Jupyter kernel shows."""

import base64
import io

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

CELLS = {
    "world": "from engine3d import *\nworld = TWorld()\nbox = world.add(primitives.cube())\nworld",
    "picture": """
@shading_mode
def mine(pixel):
    return (1, 0, 0)

box.mode = "mine"
TCamera(size=(64, 48)).render(world)""",
    "film": "film = Film(world, size=(64, 48), frames=range(5))\nfilm",
    "saving": "film.save('box.gif')",
}


class Listener(NotebookClient):
    """Keeps the updates of displays too, which a finished notebook no longer has."""

    updates = ""

    def process_message(self, message, cell, index):
        if message["msg_type"] == "update_display_data":
            self.updates += message["content"]["data"]["text/html"]
        return super().process_message(message, cell, index)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS.values()])
    client = Listener(notebook, timeout=300, resources={"metadata": {"path": tmp_path_factory.mktemp("notebook")}})
    client.execute()
    return client


def shown(client, cell, kind):
    [output] = client.nb.cells[list(CELLS).index(cell)].outputs
    return output.data[kind]


def image_in(text):
    return Image.open(io.BytesIO(base64.b64decode(text)))


def test_a_world_a_picture_in_a_mode_from_a_cell_and_a_film_show_themselves(client):
    assert image_in(shown(client, "world", "image/png")).getbbox()
    assert image_in(shown(client, "picture", "image/png")).getpixel((32, 24)) == (255, 0, 0)
    assert image_in(shown(client, "film", "text/html").split("base64,")[1].split('"')[0]).n_frames == 5


def test_saving_shows_a_progress_bar_without_widgets_and_leaves_nothing_behind(client):
    assert '<progress value="3" max="5">' in client.updates
    assert shown(client, "saving", "text/html") == ""
