"""`kgctl show` and `kgctl browse`."""

import os
from functools import partial
from pathlib import Path

import click

import kgctl
from kgctl.cli.options import PATH
from kgctl.drawing.limits import MAX_OBJECTS, MAX_RELATIONS


def _drawable(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from kgctl.drawing.output import check_output

        check_output(path)
    return path


output_option = partial(click.option, "-o", "--output", type=PATH, metavar="FILE", callback=_drawable)
gallery_option = output_option(help="Also draw the first images as a gallery: .html, .png or .svg.")


@click.command()
@click.argument("image")
@output_option(required=True, help="An .html, .png or .svg file.")
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME",
    help="Only this source, and those that were aligned into it. Repeatable.",
)
@click.option("--photos", type=PATH, metavar="DIR", help="Look for the photograph in this folder.")
@click.option(
    "--max-objects", default=MAX_OBJECTS, show_default=True, metavar="N", help="The most drawn of each graph."
)
@click.option(
    "--max-relations",
    default=MAX_RELATIONS,
    show_default=True,
    metavar="N",
    help="The most drawn of each graph.",
)
def show(
    image: str,
    output: Path,
    sources: tuple[str, ...],
    photos: Path | None,
    max_objects: int,
    max_relations: int,
) -> None:
    """Draw a picture's boxes and graphs, and why its objects merged.

    IMAGE is a key, a bare id or the path of a photograph.

    \b
    Examples:
      kgctl show demo:meadow -o meadow.html
      kgctl show vg:20 --source merged --max-relations 20 -o figure.png
    """
    with kgctl.connect() as kg:
        kg.show(
            image, output, source=sources, photos=photos, max_objects=max_objects, max_relations=max_relations
        )
    click.echo(f"Wrote {output}.", err=True)


@click.command()
@click.argument("image", required=False)
@click.option("--source", metavar="NAME", help="Whose graph to draw. By default, the integrated one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def browse(image: str | None, source: str | None, no_open: bool) -> None:
    """Open Neo4j Browser, with a query that draws a picture's graph.

    \b
    Example:
      kgctl browse demo:meadow
    """
    import webbrowser

    from kgctl.browsing import browser_query, browser_url
    from kgctl.server.local import USERNAME, LocalServer

    with kgctl.connect() as kg:
        query = browser_query(kg.database, image, source)
    if os.environ.get("NEO4J_URI"):
        click.echo("NEO4J_URI names a server of your own. Open its Browser, and paste this query.", err=True)
        click.echo(query or "// No graphs are stored yet.")
        return
    server = LocalServer()
    url = browser_url(server.start(), query)
    click.echo(url)
    click.echo(f"Log in as {USERNAME}, with the password in {server.password_file}", err=True)
    click.echo("Then run the query in the editor." if query else "No graphs are stored yet.", err=True)
    if not no_open:
        webbrowser.open(url)
