"""Build SVG as a tree, so that users' text can only ever be text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from font_roboto import font_files
from PIL import ImageFont

INK = "#1c2430"
MUTED = "#5b6675"
FONT_FAMILY = "Roboto, Helvetica, Arial, 'Liberation Sans', sans-serif"
LONGEST_TEXT = 36
MEASURED_SIZE = 1000  # at small sizes, widths are rounded to whole pixels
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML forbids most


class Piece(NamedTuple):
    """A drawing whose top left corner is at the origin."""

    element: Element
    width: float
    height: float

    def at(self, x: float, y: float) -> Element:
        return element("g", self.element, transform=f"translate({x:.1f} {y:.1f})")

    def scaled(self, factor: float) -> "Piece":
        group = element("g", self.element, transform=f"scale({factor:.3f})")
        return Piece(group, self.width * factor, self.height * factor)


class Font(NamedTuple):
    size: int
    bold: bool = False
    italic: bool = False

    def width(self, text: str) -> float:
        # Roboto has no East Asian scripts, whose letters are square.
        narrow = "".join(letter for letter in text if letter < "\u2e80")
        ems = _measurer(self.bold, self.italic).getlength(narrow) / MEASURED_SIZE
        return self.size * (ems + len(text) - len(narrow))

    def fit(self, text: str, width: float) -> str:
        """`text`, cut short if it is wider than `width`."""
        text = shortened(text, int(width))
        while len(text) > 2 and self.width(text) > width:
            text = shortened(text, len(text) - 1)
        return text

    def write(self, text: str, x: float, y: float, fill: str = INK, anchor: str | None = None) -> Element:
        """A line of text that is centred vertically on `y`, and keeps its width in any font."""
        return element(
            "text",
            text=text,
            x=x,
            y=y + 0.35 * self.size,
            fill=fill,
            text_anchor=anchor,
            textLength=self.width(text),
            lengthAdjust="spacingAndGlyphs",
            font_size=self.size,
            font_weight="bold" if self.bold else None,
            font_style="italic" if self.italic else None,
        )


def element(tag: str, *children: Element, text: str | None = None, **attributes: object) -> Element:
    """`stroke_width` names the attribute `stroke-width`, and `class_` names `class`. None leaves one out."""
    made = Element(tag)
    for name, value in attributes.items():
        if value is not None:
            made.set(
                name.strip("_").replace("_", "-"), f"{value:.1f}" if type(value) is float else str(value)
            )
    made.text = text and CONTROL_CHARACTERS.sub(" ", text)
    made.extend(children)
    return made


def shortened(text: str, length: int = LONGEST_TEXT) -> str:
    text = " ".join(CONTROL_CHARACTERS.sub(" ", text).split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def in_rows(widths: Iterable[float], width: float, gap: float) -> list[list[int]]:
    """Break items, by position, into rows no wider than `width`, as words break into lines."""
    rows: list[list[int]] = []
    used = 0.0
    for index, item in enumerate(widths):
        if not rows or used + item > width:
            rows.append([])
            used = 0.0
        rows[-1].append(index)
        used += item + gap
    return rows


def beside(pieces: list[Piece], gap: float) -> Piece:
    group, x = element("g"), 0.0
    for piece in pieces:
        group.append(piece.at(x, 0))
        x += piece.width + gap
    return Piece(group, max(x - gap, 0), max((piece.height for piece in pieces), default=0))


def stacked(pieces: list[Piece], gap: float) -> Piece:
    group, y = element("g"), 0.0
    for piece in pieces:
        group.append(piece.at(0, y))
        y += piece.height + gap
    return Piece(group, max((piece.width for piece in pieces), default=0), max(y - gap, 0))


def flowed(pieces: list[Piece], width: float, gap: float) -> Piece:
    rows = in_rows((piece.width for piece in pieces), width, gap)
    return stacked([beside([pieces[index] for index in row], gap) for row in rows], gap)


def document(piece: Piece, margin: int = 2) -> str:
    """A whole SVG file, which can also stand inside HTML."""
    width, height = round(piece.width) + 2 * margin, round(piece.height) + 2 * margin
    root = element(
        "svg",
        element("rect", width=width, height=height, fill="white"),
        piece.at(margin, margin),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=FONT_FAMILY,
    )
    root.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
    return tostring(root, encoding="unicode")


@cache
def _measurer(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_files[f"Roboto{'Bold' * bold}{'Italic' * italic}"], MEASURED_SIZE)
