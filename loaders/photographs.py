"""Find photographs on disk, and decode them the way up that a viewer shows them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

register_heif_opener()

# A file's content decides among these. Pillow's other formats include some that start other programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "GIF", "BMP", "TIFF")
_SUFFIXES = {suffix for suffix, name in Image.registered_extensions().items() if name in _FORMATS}
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
_ENOUGH_PIXELS = (768, 768)

NOT_A_PICTURE = "not a picture"


class UnreadableError(Exception):
    """One file cannot be used, for the reason in the message. A batch goes on without it."""


class Photograph(NamedTuple):
    pixels: Image.Image
    """Upright RGB, at a fraction of the full size where that is still more than the models look at."""
    size: tuple[int, int]
    """The full upright width and height."""


def find_photographs(paths: Iterable[Path], skipped: dict[str, str]) -> list[Path]:
    """The absolute path of each file that is named or lies under a named folder. The rest go in `skipped`."""
    found = []
    for path in paths:
        if path.is_dir():
            found += _walk(path.resolve(), set(), skipped)
        elif path.is_file():
            found.append(path.parent.resolve() / path.name)
        else:
            skipped[str(path)] = "no such file or folder"
    return list(dict.fromkeys(found))


def _walk(folder: Path, seen: set[Path], skipped: dict[str, str]) -> Iterator[Path]:
    if (real := folder.resolve()) in seen:  # links can form a loop
        return
    seen.add(real)
    try:
        children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError as error:
        skipped[str(folder)] = str(error.strerror)
        return
    for child in children:
        if str(child).encode(errors="ignore").decode() != str(child):
            skipped[ascii(str(child))] = "its name is not UTF-8"
        elif child.is_dir():
            yield from _walk(child, seen, skipped)
        elif child.suffix.lower() in _SUFFIXES and child.is_file():
            yield child
        else:
            skipped[str(child)] = NOT_A_PICTURE


def read_photograph(path: Path) -> Photograph:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            width, height = image.size
            if (
                image.format != "TIFF"
                and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS
            ):
                width, height = height, width
            image.draft("RGB", _ENOUGH_PIXELS)
            pixels = _as_rgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError as error:
        raise UnreadableError("empty, or in no format that kgctl reads") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise UnreadableError(reason) from error
    return Photograph(pixels.reduce(max(1, min(pixels.size) // _ENOUGH_PIXELS[0])), (width, height))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # a plain conversion would clip it to white
        image = image.convert("I").point(lambda value: value / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
