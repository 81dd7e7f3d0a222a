"""JupyterLab on loopback, in headless Chromium."""

import ast
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import numpy as np
from PIL import Image

from support.tools import require_module, require_programs
from support.viewing import PATIENCE, eventually

_OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
_FOLDERS = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
_SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"


@contextmanager
def jupyter_lab(folder):
    """Yield a function that opens a new notebook of some cells, and takes the options of a browser's context."""
    require_programs("chromium")
    require_module("playwright")
    from playwright.sync_api import sync_playwright

    settings = folder / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))
    (notebooks := folder / "notebooks").mkdir()
    token, homes = secrets.token_hex(), {name: str(folder / name) for name in _FOLDERS}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        *("--expose-app-in-browser", "--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | homes | {"JUPYTER_TOKEN": token, "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings")}
    with (folder / "log.txt").open("w") as log:
        server = subprocess.Popen(command, cwd=notebooks, env=environment, stdout=log, stderr=log)

    def address():
        assert server.poll() is None, (folder / "log.txt").read_text()
        texts = [file.read_text() for file in folder.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")]
        return texts and texts[0].endswith("}") and json.loads(texts[0])["url"]

    try:
        url = eventually(address)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)

            def open_notebook(name, cells, **options):
                notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
                notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
                nbformat.write(notebook, file := notebooks / f"{name}.ipynb")
                page = browser.new_page(**{"viewport": {"width": 1100, "height": 900}} | options)
                return Notebook(page, f"{url}doc/tree/{file.name}?token={token}", file)

            yield open_notebook
    finally:
        server.terminate()
        server.wait(PATIENCE)


class Notebook:
    """A notebook that is open in a page."""

    def __init__(self, page, url, file):
        self.page, self.file, self._url, self.errors = page, file, url, []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: "blob:" in error.stack and self.errors.append(error))  # the widget's module
        self.load()

    def load(self):
        """Open the page, or open it again."""
        self.page.goto(self._url)
        self.page.wait_for_function(f"{_SESSION}?.kernelDisplayStatus === 'idle'")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands to its end."""
        self.page.evaluate("async (given) => { await jupyterapp.commands.execute(...given) }", [name, arguments])

    def value(self, expression):
        """Return the value of an expression in the kernel, which must print as a literal."""
        ask = f"""async (value) => {{
            const request = {{ code: "", silent: true, user_expressions: {{ value }} }};
            return (await {_SESSION}.session.kernel.requestExecute(request).done).content.user_expressions.value;
        }}"""
        result = self.page.evaluate(ask, expression)
        assert result["status"] == "ok", result
        return ast.literal_eval(result["data"]["text/plain"])

    def restart_kernel(self):
        """Put a fresh kernel in the place of this one."""
        self.page.evaluate(f"{_SESSION}.restartKernel()")

    def end_kernel(self):
        """Shut the kernel down."""
        self.page.evaluate(f"{_SESSION}.shutdown()")


def pixels_of(locator):
    """Return what an element looks like on the screen."""
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"))
