"""Find the stored graphs of one picture, and draw them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kgctl.drawing import figure, page
from kgctl.drawing.limits import Limits
from kgctl.drawing.output import write_drawing
from kgctl.drawing.panels import make_panels
from kgctl.drawing.picture import Picture
from kgctl.loaders.photo_folder import PhotoFolder
from kgctl.store.lookup import graphs_of_image
from kgctl.store.reading import read_batch

if TYPE_CHECKING:
    from kgctl.api import KnowledgeGraph


def show(
    kg: "KnowledgeGraph", image: str, path: Path, sources: Sequence[str], photos: Path | None, limits: Limits
) -> None:
    found = graphs_of_image(kg.database, image, sources)
    names = [kg.source(source).name for source, _ in found]  # warns of those that are stale
    graphs = [graph for source, key in found for graph in read_batch(kg.database, source, [key])]
    panels = make_panels(list(zip(names, graphs, strict=True)), limits)
    if photos:
        folder = PhotoFolder(photos)
        graphs = [replace(graph, path=folder.attach(graph, Counter()).path) for graph in graphs]
    if Path(image).is_file():
        graphs[0] = replace(graphs[0], path=image)

    def picture(size: tuple[int, int]) -> Picture:
        made = Picture(graphs, *size)
        if made.missing:
            kg.progress.warn(
                f"drawing the boxes alone: {made.missing}; --photos names the photograph's folder"
            )
        return made

    write_drawing(
        path,
        page=lambda: page.draw_page(panels, picture(page.PICTURE_SIZE)),
        figure=lambda: figure.draw_figure(panels, picture(figure.PICTURE_SIZE)),
    )
