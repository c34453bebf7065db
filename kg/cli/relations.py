"""`kgctl train comptransr` and `kgctl eval sgg`."""

import shlex
from pathlib import Path
from typing import Any, get_args

import click

import kgctl
from kgctl import extras
from kgctl.cli.options import PATH, format_option, images_option, read_images
from kgctl.cli.output import counted, print_rows, printable
from kgctl.models.sgg.protocol import Average, Labels, Protocol, Task


@click.command("comptransr", context_settings={"show_default": True})
@click.option("--source", required=True, metavar="NAME", help="A source with relations.")
@click.option("-o", "--output", type=PATH, default="comptransr.safetensors", help="The checkpoint to write.")
@images_option
@click.option(
    "--val", type=PATH, metavar="FILE", callback=read_images, help="Images to validate on, not train on."
)
@click.option("--epochs", type=click.IntRange(min=1), default=16)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0)
@click.option("--max-predicates", type=click.IntRange(min=1), default=200, help="Learn the commonest only.")
@click.option(
    "--visual",
    "visual_model",
    is_flag=False,
    flag_value="facebook/dinov2-small",
    metavar="[MODEL]",
    help="Look at the photographs too, through DINOv2 or another vision transformer.",
)
@click.option("--facts", is_flag=True, help="Add KB-GAN's memory of ConceptNet facts about each label.")
def train_comptransr(source: str, output: Path, **options: Any) -> None:
    """Train the relation model. After an interrupt, the same command resumes.

    \b
    Example:
      kgctl train comptransr --source vg --images train.txt -o relations.safetensors
    """
    extras.require("models")
    with kgctl.connect() as kg:
        history = kg.train_comptransr(source, output, **options)
    losses = [-epoch.validation for epoch in history if epoch.validation is not None]
    kept = (
        f" Kept epoch {losses.index(min(losses)) + 1}, with validation loss {min(losses):.3f}."
        if losses
        else ""
    )
    click.echo(f"Trained for {counted(len(history), 'epoch')}, to a loss of {history[-1].loss:.3f}.{kept}")
    click.echo(printable(f"Use it with: kgctl generate PHOTOS --model {shlex.quote(str(output))}"))


@click.command("sgg", context_settings={"show_default": True})
@click.argument("predicted", metavar="[SOURCE]", required=False)
@click.option("--truth", required=True, metavar="NAME", help="The source that holds the true graphs.")
@images_option
@click.option(
    "--model",
    metavar="CHECKPOINT",
    help="Score its relations on the boxes of SOURCE, or of the truth. comptransr is the shipped one.",
)
@click.option("--balance", default=0.0, help="With --model, favour rare predicates; try 0.5.")
@click.option(
    "--task",
    "tasks",
    type=click.Choice(get_args(Task), case_sensitive=False),
    multiple=True,
    help="Repeatable. By default, the two that suit the boxes.",
)
@click.option(
    "--at", type=int, metavar="K", multiple=True, default=Protocol.at, help="The K of R@K; repeatable."
)
@click.option("--per-pair", default=Protocol.per_pair, help="How many predicates a pair may be given.")
@click.option(
    "--average", type=click.Choice(get_args(Average), case_sensitive=False), default=Protocol.average
)
@click.option("--labels", type=click.Choice(get_args(Labels), case_sensitive=False), default=Protocol.labels)
@click.option(
    "--train", metavar="NAME", help="The source that the baseline and zR count; by default the truth."
)
@click.option(
    "--train-images", type=PATH, metavar="FILE", callback=read_images, help="Count only these images."
)
@click.option("--made-with", metavar="CHECKPOINT", help="What made SOURCE, to report its training overlap.")
@format_option
def evaluate_sgg(
    predicted: str | None,
    tasks: tuple[Task, ...],
    at: tuple[int, ...],
    per_pair: int,
    average: Average,
    labels: Labels,
    format: str,
    **options: Any,
) -> None:
    """Score scene graphs against true ones, beside a label-frequency baseline.

    \b
    Example:
      kgctl eval sgg photos --truth vg --images test.txt --labels wordnet
      kgctl eval sgg --model comptransr --truth vg --images test.txt
    """
    protocol = Protocol(tasks, at, per_pair, average, labels)
    with kgctl.connect() as kg:
        report = kg.evaluate_sgg(predicted, protocol=protocol, **options)
    print_rows([figure._asdict() for figure in report.figures], format, decimals=1)
    # Under a table the protocol is part of the result; JSON and CSV must stay parseable.
    click.echo("\n".join(map(printable, ["", *report.describe()])), err=format != "table")
