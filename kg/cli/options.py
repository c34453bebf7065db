"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


def read_images(_context: click.Context, _option: click.Parameter, path: Path | None) -> list[str] | None:
    if path is None:
        return None
    from kgctl.loaders.image_list import read_image_list

    return read_image_list(path)


images_option = click.option(
    "--images",
    type=PATH,
    metavar="FILE",
    callback=read_images,
    help="Only these images: a key or a bare id a line.",
)
format_option = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the rows.",
)
