"""Write GraphML: one directed graph whose nodes are every image's objects and whose edges are relations."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import IO, Any

import msgspec

from kgctl.records import SceneGraph

NODE_TYPES = {
    **dict.fromkeys(("label", "image", "object_id"), "string"),
    **dict.fromkeys(("x1", "y1", "x2", "y2", "score"), "double"),
    **dict.fromkeys(("image_width", "image_height"), "int"),
    **dict.fromkeys(("attributes", "synsets", "other_labels", "merged_from"), "string"),
}
EDGE_TYPES = {"predicate": "string", "score": "double", "other_predicates": "string", "sources": "string"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(graphs: Iterable[SceneGraph], stream: IO[bytes]) -> None:
    keys = "".join(
        f'<key id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{type_}"/>\n'
        for kind, types in (("node", NODE_TYPES), ("edge", EDGE_TYPES))
        for name, type_ in types.items()
    )
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    stream.write(f'{keys}<graph id="G" edgedefault="directed">\n'.encode())
    for number, graph in enumerate(graphs):
        stream.write("".join(_elements(graph, f"g{number}")).encode())
    stream.write(b"</graph>\n</graphml>\n")


def _elements(graph: SceneGraph, prefix: str) -> Iterator[str]:
    node = {item.id: f"{prefix}n{number}" for number, item in enumerate(graph.objects)}
    for item in graph.objects:
        values = (
            *(item.label, graph.image, item.id, *item.box, item.score, graph.width, graph.height),
            *(item.attributes, item.synsets, item.other_labels, item.merged_from),
        )
        yield f'<node id="{node[item.id]}">{_data("node", NODE_TYPES, values)}</node>\n'
    for number, link in enumerate(graph.relations):
        data = _data("edge", EDGE_TYPES, (link.predicate, link.score, link.other_predicates, link.sources))
        ends = f'source="{node[link.subject]}" target="{node[link.object]}"'
        yield f'<edge id="{prefix}e{number}" {ends}>{data}</edge>\n'


def _data(kind: str, types: Mapping[str, str], values: Iterable[Any]) -> str:
    return "".join(
        f'<data key="{kind}_{name}">{_text(value)}</data>'
        for name, value in zip(types, values, strict=True)
        if value not in (None, ())
    )


def _text(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value)
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()  # GraphML has no lists
    return NOT_IN_XML.sub("\ufffd", escape(text, quote=False)).replace("\r", "&#13;")
