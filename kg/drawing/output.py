"""Write a drawing in the format that its file's name asks for."""

from collections.abc import Callable
from pathlib import Path

from font_roboto import font_files
from jinja2 import Environment, PackageLoader, StrictUndefined

from kgctl.drawing.svg import Piece, document
from kgctl.errors import InputError
from kgctl.loaders.files import replacing

SUFFIXES = (".html", ".htm", ".svg", ".png")
MARGIN = 16
PNG_ZOOM = 2.0
LONGEST_PNG_SIDE = 8000


def check_output(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in .html, .png or .svg")


def write_drawing(path: Path, page: Callable[[], str], figure: Callable[[], Piece]) -> None:
    check_output(path)
    with replacing(path) as stream:
        match path.suffix.lower():
            case ".png":
                stream.write(_png(figure()))
            case ".svg":
                stream.write(document(figure(), MARGIN).encode())
            case _:
                stream.write(page().encode(errors="replace"))


def fill_template(name: str, **values: object) -> str:
    loader = PackageLoader("kgctl.drawing", "data")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["svg"] = document
    return environment.get_template(name).render(values)


def _png(figure: Piece) -> bytes:
    from resvg_py import svg_to_bytes

    zoom = min(PNG_ZOOM, LONGEST_PNG_SIDE / (max(figure.width, figure.height) + 2 * MARGIN))
    return svg_to_bytes(document(figure, MARGIN), zoom=zoom, font_files=list(font_files.values()))
