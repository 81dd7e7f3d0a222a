"""The manual's examples run, its links lead somewhere, and what it tells users to import is documented."""

import importlib
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine3d

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = [
    "engine3d",
    "engine3d.primitives",
    "engine3d.figures",
    "engine3d.shading",
    "engine3d.fixed",
    "engine3d.effects",
    "engine3d_formats",
]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@each_page
def test_the_examples_run(page, tmp_path):
    """A page's Python is one program. Its `sh` blocks are run after it, but for lines that are not our command."""
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("engine3d ")]
    python = shlex.quote(sys.executable)
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    for command in [f"{python} page.py", *(f"{python} -m {line}" for line in lines)]:
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=headless, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"


@each_page
def test_the_links_lead_somewhere(page):
    links = r'(?:\]\(|src=")(?!https?:)([^)"#\s]*)(?:#([^)]+))?[)"]'
    for file, anchor in re.findall(links, page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def unmentioned(words):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    return [word for word in words if not re.search(rf"(?<![\w-]){word}(?![\w-])", manual)]


def test_the_manual_names_all_that_engine3d_exports():
    assert unmentioned(engine3d.__all__) == []


@pytest.mark.parametrize("command", ["render", "animate", "convert", "info", "view", "demo", "warmup"])
def test_the_manual_names_every_option(command):
    usage = subprocess.check_output([sys.executable, "-m", "engine3d", command, "--help"], text=True)
    options = re.findall(r"^  (-[\w-]+)(?:, (--\S+)| / (--\S+))?", usage, re.M)
    assert options
    spellings = [[word for word in option if word] for option in options]
    assert [words for words in spellings if unmentioned(words) == words] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_has_a_docstring(name):
    module = importlib.import_module(name)
    things = [getattr(module, each) for each in getattr(module, "__all__", dir(module)) if not each.startswith("_")]
    ours = [thing for thing in things if (getattr(thing, "__module__", "") or "").startswith("engine3d")]
    members = [
        member
        for kind in filter(inspect.isclass, ours)
        for each, member in inspect.getmembers(
            kind, lambda value: inspect.isfunction(value) or isinstance(value, property)
        )
        if not each.startswith("_")
    ]
    assert ours
    assert [thing for thing in [module, *ours, *members] if not inspect.getdoc(thing)] == []
