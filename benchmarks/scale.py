"""How time and memory grow from a tenth of Visual Genome's size to the whole."""

from pathlib import Path

from benchmarks.commands import Cost, cost
from benchmarks.large import FULL_IMAGES, TENTH_IMAGES, write_long_tailed, write_second_opinion


def run(data: Path, home: Path) -> dict[str, float]:
    cost("ingest", "wordnet")
    _costs(data, home, TENTH_IMAGES)  # a cold server would slow the small run, and so flatter the growth
    tenth, whole = (_costs(data, home, images) for images in (TENTH_IMAGES, FULL_IMAGES))
    figures: dict[str, float] = {}
    for name in whole:
        figures |= {
            f"{name}_tenth_seconds": tenth[name].seconds,
            f"{name}_whole_seconds": whole[name].seconds,
            f"{name}_growth": whole[name].seconds / tenth[name].seconds,
            f"{name}_megabytes": whole[name].megabytes,
        }
    return figures


def _costs(data: Path, home: Path, images: int) -> dict[str, Cost]:
    first, second = home / "first.json", home / "second.json"
    write_long_tailed(data, images, first)
    write_second_opinion(data, images, second)
    costs = {"ingest": cost("ingest", first, "--source", "first")}
    cost("ingest", second, "--source", "second")
    costs["export"] = cost("export", "first", "-o", home / "first.jsonl")
    costs["align"] = cost("align", "first", "second", "--name", "merged")
    costs["drop"] = cost("drop", "merged")
    if images < FULL_IMAGES:
        cost("drop", "first")
        cost("drop", "second")
    return costs
