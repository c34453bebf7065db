"""The manual says what the product does. `python tests/test_docs.py` rewrites the command reference."""

import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click
import pytest
from builders import write_json
from PIL import Image

from kgctl.cli import main

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs/commands.md"


def helps(command=main, name="kgctl", parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context.command_path, command.get_help(context)
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        yield from helps(child, child_name, context)


def reference():
    sections = (f"## {path}\n\n```\n{text}\n```\n" for path, text in helps())
    return "\n".join(
        ["# Commands\n\n<!-- Made from the help text by `python tests/test_docs.py`. -->\n", *sections]
    )


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_every_command_has_an_example():
    assert [path for path, text in helps() if path not in text.partition("Example")[2]] == []


def test_the_command_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference()


def test_links_between_pages_lead_somewhere():
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        for target, anchor in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), (page.name, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles], (
                    page.name,
                    anchor,
                )


def test_the_readmes_commands_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    objects = [
        {"object_id": n, "names": [name], "x": 10 * n, "y": 0, "w": 9, "h": 9}
        for n, name in enumerate(["man", "horse"])
    ]
    riding = {"subject_id": 0, "predicate": "riding", "object_id": 1}
    write_json(
        tmp_path / "scene_graphs.json", [{"image_id": 20, "objects": objects, "relationships": [riding]}]
    )
    write_json(tmp_path / "image_data.json", [{"image_id": 20, "width": 64, "height": 48, "coco_id": 9}])
    images = [{"id": 9, "file_name": "000000000009.jpg", "width": 64, "height": 48}]
    person = {"id": 1, "image_id": 9, "category_id": 1, "bbox": [0, 0, 9, 9]}
    categories = [{"id": 1, "name": "person"}]
    write_json(
        tmp_path / "instances.json", {"images": images, "annotations": [person], "categories": categories}
    )
    write_json(
        tmp_path / "captions.json", {"images": images, "annotations": [{"image_id": 9, "caption": "A ride."}]}
    )
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (64, 48)).save(tmp_path / "photos/blank.jpg")

    printed = {}
    for line in re.findall(r"kgctl (.*)", "".join(blocks("README.md", "sh"))):
        arguments = shlex.split(line)
        if arguments[0] not in ("generate", "search") or find_spec("torch"):
            printed[arguments[0]] = cli(*arguments).stdout
    assert "3 objects became 2" in printed["align"]
    assert "man riding horse" in printed["find"]
    assert "horse" in (tmp_path / "picture.html").read_text(encoding="utf-8")


def test_the_python_guide_runs(kg):
    exec(blocks("docs/python.md", "python")[0], {})
    assert kg.source("both").state == "complete"


@pytest.mark.parametrize(
    ("statement", "heavy"),
    [
        ("kgctl.cli.main(['--help'], standalone_mode=False)", {"torch", "dgl", "nltk", "numpy", "neo4j"}),
        ("kgctl.connect", {"torch", "dgl", "nltk", "PIL"}),
    ],
)
def test_starting_imports_nothing_heavy(statement, heavy):
    program = f"import sys, kgctl.cli; {statement}; sys.exit(' '.join({heavy} & sys.modules.keys()) or 0)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
