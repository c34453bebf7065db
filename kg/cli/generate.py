"""`kgctl generate` and `kgctl train bottom-up`."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import kgctl
from kgctl import extras
from kgctl.cli.options import PATH, images_option, read_images
from kgctl.cli.output import counted, printable

if TYPE_CHECKING:
    from kgctl.generation.run import GenerateReport

NAMED_PER_REASON = 20

vocabulary_option = click.option(
    "--vocabulary",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help='A list of objects, or of attributes if its name says "attribute". Repeat it for both.',
)


@click.command()
@click.argument("photos", metavar="[PHOTOS]...", nargs=-1, type=PATH)
@click.option("--source", default="photos", show_default=True, metavar="NAME", help="The source to write.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="M",
    help="bottom-up, owlvit or detr (by default all three), or a checkpoint that you trained. Repeatable.",
)
@vocabulary_option
@click.option("--ids", metavar="DATASET", help="The file names are this dataset's ids, such as vg or coco.")
@click.option("--boxes", metavar="SOURCE", help="Detect nothing: relate this source's boxes.")
@images_option
@click.option(
    "--min-score", type=float, metavar="S", help="The least score of OWL-ViT's boxes; lower finds more."
)
@click.option(
    "--max-objects", type=int, metavar="N", help="The most objects that each model keeps in a picture."
)
@click.option("--replace", is_flag=True, help="Drop what generate wrote under this name, and start again.")
def generate(photos: tuple[Path, ...], source: str, **options: Any) -> None:
    """Make scene graphs of photographs. Running it again does only the new ones.

    \b
    Examples:
      kgctl generate photos/
      kgctl generate photos/ --source birds --model owlvit --vocabulary birds.txt
      kgctl generate --boxes coco --source coco-relations
    """
    extras.require("models")
    with kgctl.connect() as kg:
        _print_generated(kg.generate(photos, source, **options))


@click.command("bottom-up")
@click.option("--source", required=True, metavar="NAME", help="A source with attributes and photographs.")
@click.option(
    "-o",
    "--output",
    type=PATH,
    default="bottom-up.safetensors",
    show_default=True,
    help="The checkpoint to write.",
)
@images_option
@click.option(
    "--val", type=PATH, metavar="FILE", callback=read_images, help="Images to validate on, not train on."
)
@vocabulary_option
@click.option("--epochs", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
def train_bottom_up(source: str, output: Path, **options: Any) -> None:
    """Train the attribute head of the bottom-up model.

    \b
    Example:
      kgctl train bottom-up --source vg --images train.txt --val val.txt -o attributes.safetensors
    """
    extras.require("models")
    with kgctl.connect() as kg:
        report = kg.train_bottom_up(source, output, **options)
    print_skipped(report.skipped)
    click.echo(
        f"Learnt {counted(report.attributes, 'attribute')} from {counted(report.objects, 'object')} in "
        f"{counted(report.images, 'picture')}. F1 {report.f1:.3f} on the "
        f"{'validation' if report.validated else 'training'} images."
    )
    print_commands(["generate", "PHOTOS", "--model", "bottom-up", "--model", str(report.checkpoint)])


def _print_generated(report: "GenerateReport") -> None:
    print_skipped(report.skipped)
    merged = f", aligned from {', '.join(report.inputs)}" if report.inputs else ""
    click.echo(f"{counted(report.generated, 'picture')} generated, {report.already_done:,} already done.")
    click.echo(
        f"{report.source}: {counted(report.images, 'image')} with {counted(report.objects, 'object')} and "
        f"{counted(report.relations, 'relation')}{merged}."
    )
    source = ["--source", report.source]
    find = [["find", report.example_phrase, *source]] if report.example_phrase else []
    print_commands(["show", report.example_image, *source, "-o", "graph.html"], *find)


def print_skipped(skipped: Mapping[str, str]) -> None:
    by_reason: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        for name in names[:NAMED_PER_REASON]:
            click.echo(printable(f"Skipped {name}: {reason}"))
        if len(names) > NAMED_PER_REASON:
            click.echo(printable(f"Skipped {len(names) - NAMED_PER_REASON:,} more: {reason}"))


def print_commands(*commands: list[str]) -> None:
    click.echo("Try next:")
    for command in commands:
        click.echo(printable(f"  kgctl {shlex.join(command)}"))
