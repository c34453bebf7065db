"""A split: one image key or bare id a line."""

from pathlib import Path

from kgctl.errors import InputError
from kgctl.loaders.files import open_text


def read_image_list(path: str | Path) -> list[str]:
    with open_text(Path(path)) as lines:
        names = [name for line in lines if (name := line.strip())]
    if not names:
        raise InputError(f"{path}: the list of images is empty")
    return names
