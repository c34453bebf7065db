"""Find one picture by whatever the user calls it, and the graphs that depict it."""

from collections.abc import Sequence
from os.path import isfile
from pathlib import Path

from kgctl.errors import InputError
from kgctl.loaders.photo_folder import content_key
from kgctl.store.database import Database
from kgctl.store.sources import dependents, read_sources, require_source


def graphs_of_image(database: Database, image: str, sources: Sequence[str] = ()) -> list[tuple[str, str]]:
    """The source and key of each graph of a picture, with alignments before their inputs.

    `image` is a key, a bare id or a photograph's path. `sources` keeps only those, and what went into them.
    """
    known = read_sources(database)
    named = [require_source(database, name).name for name in sources]
    built_on = {name: dependents(known, [name]) for name in known}
    wanted = [name for name in known if not named or {name, *built_on[name]}.intersection(named)]
    rows = _depicting(database, image, named or wanted)
    if not rows:
        place = f" in {' or '.join(named)}" if named else ""
        examples = [entry["key"] for entry in database.read("graphs_example", sources=named or wanted)]
        hint = f"keys look like {examples[0]!r}" if examples else "no graphs are stored yet"
        raise InputError(f"there is no image {image!r}{place} ({hint})")
    if len(rows) > 1:
        raise InputError(
            f"{image!r} could be {' or '.join(sorted(key for key, _ in rows))}; give the full key"
        )

    def rank(graph: tuple[str, str]) -> tuple[int, int, bool, bool, str, str]:
        source, key = graph
        position = named.index(source) if source in named else len(named)
        return (len(built_on[source] & set(wanted)), position, not known[source].inputs, key != image, *graph)

    return sorted(((source, key) for source, key in rows[0][1] if source in wanted), key=rank)


def _depicting(database: Database, image: str, sources: list[str]) -> list[tuple[str, list[list[str]]]]:
    """Try the surest reading of `image` first. A file's content is surer than its name."""
    path = Path(image)
    keys = [content_key(path.read_bytes()), image, path.name] if isfile(image) else [image]  # noqa: PTH113
    for key in keys:
        if rows := database.read("images_depicted", keys=[key], sources=sources):
            return [(name, graphs) for name, graphs in rows]
    prefixed = [row["key"] for row in database.read("images_by_id", suffix=f":{image}")]
    return [
        (name, graphs) for name, graphs in database.read("images_depicted", keys=prefixed, sources=sources)
    ]
