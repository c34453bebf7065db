"""Draw boxes over a photograph, or over an empty frame where there is none."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

from kgctl.align.frames import UNIT, find_frames
from kgctl.drawing.panels import Panel, area
from kgctl.drawing.svg import Font, Piece, element, shortened
from kgctl.loaders.photographs import Photograph, UnreadableError, read_photograph
from kgctl.records import Box, SceneGraph

TAG = Font(12, bold=True)
TAG_HEIGHT = 16
PIXELS_PER_UNIT = 2
"""Enough for a dense screen or for print."""


class Picture:
    """The frame that some graphs of one picture share, at a size that fits `width` by `height`."""

    def __init__(self, graphs: Sequence[SceneGraph], width: float, height: float) -> None:
        self._photograph, self.missing = _first_photograph(graphs)
        keys, sizes = [graph.image for graph in graphs], [graph.size for graph in graphs]
        photographed = self._photograph.size if self._photograph else None
        frames = find_frames(keys, sizes)
        self._frames: dict[int, tuple[float, float]] = {}
        for frame in frames:
            across, down = frame.size or photographed or _extent([graphs[side] for side in frame.scales])
            self._frames |= {side: (across / x, down / y) for side, (x, y) in frame.scales.items()}
        # Graphs of an unknown or a unit size say least about the picture's shape.
        lead = min(self._frames, key=lambda side: (sizes[side] in (None, UNIT), side))
        across, down = photographed or self._frames[lead]
        scale = min(width / across, height / down)
        self.width, self.height = max(across * scale, 1.0), max(down * scale, 1.0)

    def fits(self, side: int) -> bool:
        """Whether a graph's frame has the picture's shape. If not, it describes a crop or a turned copy."""
        size = tuple(max(round(length), 1) for length in self._frames[side])
        shape = (round(self.width * 100), round(self.height * 100))
        return len(find_frames(["graph", "picture"], [(size[0], size[1]), shape])) == 1

    def draw(self, *layers: Element) -> Piece:
        if self._photograph:
            pixels, jpeg = self._photograph.pixels.copy(), BytesIO()
            pixels.thumbnail((self.width * PIXELS_PER_UNIT, self.height * PIXELS_PER_UNIT))
            pixels.save(jpeg, "JPEG", quality=85, comment=b"")
            ground = element("image", width=self.width, height=self.height, preserveAspectRatio="none")
            # Older SVG readers know only this spelling.
            ground.set("xlink:href", f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}")
        else:
            ground = element("rect", width=self.width, height=self.height, fill="#eef1f5")
        return Piece(element("g", ground, *layers), self.width, self.height)

    def boxes(self, panel: Panel, side: int = 0) -> Element:
        """The boxes of graph number `side`. A tag that finds no free corner is hidden."""
        across, down = self._frames[side]
        x_scale, y_scale = self.width / across, self.height / down
        if not self.fits(side):
            x_scale = y_scale = min(x_scale, y_scale)
        outlines, tags, taken = {}, [], list[Box]()
        for item in panel.drawn.objects:
            x1, y1, x2, y2 = item.box
            x1, y1, x2, y2 = x1 * x_scale, y1 * y_scale, x2 * x_scale, y2 * y_scale
            colour, handle, text = panel.colours[item.id], panel.handles[item.id], shortened(item.label)
            shape = {"x": x1, "y": y1, "width": x2 - x1, "height": y2 - y1, "fill": "none"}
            outlines[item] = element(
                "g",
                element("rect", text=None, **shape, stroke="white", stroke_opacity="0.35", stroke_width=3.2),
                element("rect", text=None, **shape, stroke=colour, stroke_width=1.8),
                class_="box",
                data_object=handle,
            )
            places = self._tag_places((x1, y1, x2, y2), TAG.width(text) + 8)
            free = next((place for place in places if not any(_touch(place, other) for other in taken)), None)
            taken += [free] if free else []
            tags.append(_tag(text, free or places[0], colour, handle, hidden=not free))
        # Small boxes go on top, where the pointer can reach them.
        ordered = (outlines[item] for item in sorted(outlines, key=area, reverse=True))
        return element("g", *ordered, *tags, class_="layer", data_side=side)

    def _tag_places(self, box: Box, width: float) -> list[Box]:
        x1, y1, x2, y2 = box
        places = []
        for y in (y1 - TAG_HEIGHT, y1, y2 - TAG_HEIGHT, y2):
            for x in (x1 - 1, x2 - width + 1):
                left, top = max(min(x, self.width - width), 0), max(min(y, self.height - TAG_HEIGHT), 0)
                places.append((left, top, left + width, top + TAG_HEIGHT))
        return places


def _first_photograph(graphs: Sequence[SceneGraph]) -> tuple[Photograph | None, str | None]:
    """The photograph, or why there is none."""
    problem = "no photograph is known"
    for path in dict.fromkeys(graph.path for graph in graphs if graph.path):
        try:
            return read_photograph(Path(path)), None
        except UnreadableError as error:
            problem = f"cannot read {path} ({error})"
    return None, problem


def _extent(graphs: Sequence[SceneGraph]) -> tuple[float, float]:
    boxes = [item.box for graph in graphs for item in graph.objects] or [(0, 0, 4, 3)]
    return max(max(box[2] for box in boxes), 1e-6), max(max(box[3] for box in boxes), 1e-6)


def _touch(first: Box, second: Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def _tag(text: str, place: Box, colour: str, handle: str, hidden: bool) -> Element:
    left, top, right, _ = place
    return element(
        "g",
        element("rect", x=left, y=top, width=right - left, height=TAG_HEIGHT, rx=2, fill=colour),
        TAG.write(text, (left + right) / 2, top + TAG_HEIGHT / 2, "white", "middle"),
        class_="tag",
        data_object=handle,
        display="none" if hidden else None,
    )
