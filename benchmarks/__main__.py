"""Run one benchmark from nothing, in a throwaway home."""

import json
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kgctl.cli.output import print_rows
from kgctl.server.local import LocalServer

NAMES = (
    "alignment",
    "find",
    "kbgan",
    "kbgan_ablation",
    "overheads",
    "photos",
    "retrieval",
    "scale",
    "sgg",
    "speed",
)


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option(
    "--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Also write them here."
)
def main(name: str, data: Path, json_file: Path | None) -> None:
    """Print the figures of the benchmark NAME. docs/benchmarks.md describes the data folder."""
    for variable in [variable for variable in os.environ if variable.startswith("NEO4J_")]:
        del os.environ[variable]
    with TemporaryDirectory(prefix="kgctl-benchmark-") as folder:
        home = Path(folder, "home")
        os.environ["KGCTL_HOME"] = str(home)
        try:
            figures = import_module(f"benchmarks.{name}").run(data.resolve(), home)
        finally:
            LocalServer(home).stop()
    print_rows([{"measure": key, "value": value} for key, value in figures.items()], decimals=4)
    if json_file:
        json_file.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
