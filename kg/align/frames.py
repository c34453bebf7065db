"""Decide which graphs of one picture have boxes that can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

Size = tuple[int, int]

UNIT: Size = (1, 1)
SAME_SCALE = (1.0, 1.0)
ASPECT_TOLERANCE = 0.02


@dataclass
class Frame:
    """Graphs, by position, whose boxes scale into the pixels of the first. `size` is None if unknown."""

    size: Size | None
    scales: dict[int, tuple[float, float]]


def find_frames(keys: Sequence[str], sizes: Sequence[Size | None]) -> list[Frame]:
    """Group graphs by aspect ratio. Those of unknown size share a frame only with graphs of the same key."""
    sizes = [size or _size_under(key, keys, sizes) for key, size in zip(keys, sizes, strict=True)]
    frames: list[Frame] = []
    # Boxes from 0 to 1 go last, so that they take the pixels of another graph if there is one.
    for index in sorted(range(len(keys)), key=lambda index: sizes[index] == UNIT):
        size = sizes[index]
        for frame in frames:
            if size and frame.size and (size == UNIT or _same_aspect(size, frame.size)):
                frame.scales[index] = (frame.size[0] / size[0], frame.size[1] / size[1])
                break
            if not size and not frame.size and keys[index] == keys[min(frame.scales)]:
                frame.scales[index] = SAME_SCALE
                break
        else:
            frames.append(Frame(size, {index: SAME_SCALE}))
    return frames


def _size_under(key: str, keys: Sequence[str], sizes: Sequence[Size | None]) -> Size | None:
    known = {
        size for other, size in zip(keys, sizes, strict=True) if other == key and size not in (None, UNIT)
    }
    return known.pop() if len(known) == 1 else None


def _same_aspect(first: Size, second: Size) -> bool:
    across, down = first[0] * second[1], first[1] * second[0]
    return abs(across - down) <= ASPECT_TOLERANCE * max(across, down)
