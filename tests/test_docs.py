"""The manual says what the product does."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from kgctl.cli import main

ROOT = Path(__file__).parent.parent


def commands(group=main, path="kgctl"):
    yield path, group
    for name, command in sorted(getattr(group, "commands", {}).items()):
        yield from commands(command, f"{path} {name}")


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=lambda value: str(value)[:30])
def test_every_command_has_an_example(path, command):
    assert path in command.get_help(click.Context(command)).partition("Example")[2]


def test_the_python_guide_runs(kg):
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL
    )
    exec(example, {})
    assert kg.source("both").state == "complete"


def test_help_imports_nothing_heavy():
    program = (
        "import sys, kgctl.cli; kgctl.cli.main(['--help'], standalone_mode=False);"
        "sys.exit(' '.join({'torch', 'dgl', 'nltk', 'numpy', 'neo4j'} & sys.modules.keys()) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
