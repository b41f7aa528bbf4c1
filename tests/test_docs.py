"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import doctest
import importlib
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from labelgauge.options.declare import flag
from labelgauge.options.settings import Settings
from tests.helpers import labelgauge

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    assert labelgauge("demo", "-o", "demo", cwd=folder).returncode == 0
    return folder / "demo"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text(page))], ids=lambda page: page.name
)
def test_examples_run(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path / "demo")
    examples = EXAMPLE.findall(text(page))
    shell = "".join(code for language, code in examples if language == "console").replace("\\\n", " ")
    for line in re.findall(r"^\$ (.*)", shell, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "labelgauge"
        done = labelgauge(*arguments, cwd=tmp_path)
        assert done.returncode == ("Missed --fail-under" in done.stderr), f"{line}\n{done.stderr}"
    script = "\n".join(code for language, code in examples if language == "python")
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_option():
    options = [flag(option.name) for group in fields(Settings) for option in fields(group.type)]
    reference = text(ROOT / "docs" / "reference.md")
    assert [
        name for name in options if f"`{name}`" not in reference and f"`--no{name[1:]}`" not in reference
    ] == []


@pytest.mark.parametrize(
    "path",
    [path.relative_to(ROOT / "src") for path in sorted((ROOT / "src").rglob("*.py")) if ">>> " in text(path)],
    ids=str,
)
def test_docstring_examples_hold(path):
    outcome = doctest.testmod(
        importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
    )
    assert outcome.attempted
    assert not outcome.failed
