"""The manual's examples run, and what it names is there. Pages on config and training have tests beside their code."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer.main
from footage import delivery
from helpers import ROOT

from doorstep.cli import app
from doorstep.datasets.manifest import read_entries

PAGES = {path: path.read_text("utf-8") for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[ROOT / page], re.DOTALL | re.MULTILINE)


def calls(page):
    """The words after each `doorstep`, in blocks and in running text."""
    shell = re.sub(r"\n +", " ", "".join(blocks(page, "sh")))
    lines = re.findall(r"(?:^|-m |bin/|--rm )doorstep ([a-z].*)", shell, re.MULTILINE)
    return [shlex.split(each, comments=True) for each in lines + re.findall(r"`doorstep ([a-z][^`]*)`", PAGES[page])]


@each_page
def test_each_command_and_option_exists(page):
    for words in calls(page):
        command = typer.main.get_command(app)
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= options | {"--help"}


@each_page
def test_each_link_and_source_file_exists(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    for name in re.findall(r"`((?:[\w-]+/)+[\w*-]+\.py|(?:recipes|deploy)/[\w/*-]+\.\w+)`", PAGES[page]):
        assert [*ROOT.glob(name), *ROOT.glob(f"src/doorstep/{name}")], name


@pytest.mark.parametrize("page", ["README.md", "docs/scanning.md"])
def test_the_python_example_finds_both_events(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(*blocks(page, "python"))
    assert re.findall("delivery|pickup", capsys.readouterr().out) == ["delivery", "pickup"]


def test_the_first_commands_write_what_they_promise(tmp_path):
    (tmp_path / "clips").mkdir()
    shutil.copy(delivery(tmp_path / "rally.mp4", rate=5), tmp_path / "clips")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    pages = (ROOT / "README.md", ROOT / "docs/getting-started.md")
    first = {tuple(words) for page in pages for words in calls(page) if words[0] in ("scan", "spot") and words[1:]}
    assert {words[0] for words in first} == {"scan", "spot"}
    for words in first:
        subprocess.run([sys.executable, "-m", "doorstep", *words], cwd=tmp_path, check=True, capture_output=True)
        out = tmp_path / words[words.index("--out") + 1]
        assert out.stat().st_size > 10_000 if out.suffix else "delivery" in (out / "index.html").read_text("utf-8")


@pytest.mark.parametrize("page", ["docs/your-videos.md", "docs/training.md"])
def test_the_example_sheet_is_read(page, tmp_path):
    (sheet := tmp_path / "labels.csv").write_text(*blocks(page, "csv"))
    events = [event for _, row in read_entries(sheet) if row.video.name == "monday.mp4" for event in row.events]
    assert events == [("delivery", pytest.approx(7, abs=0.5)), ("pickup", 95)]
