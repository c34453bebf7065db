"""`kgctl search`, `train retrieval` and `eval retrieval`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import kgctl
from kgctl.cli.options import PATH, format_option, images_option, read_images
from kgctl.cli.output import counted, print_rows
from kgctl.cli.seeing import gallery_option

model_option = click.option(
    "--model", type=PATH, metavar="FILE", help="A trained checkpoint. Without it, each graph's own words."
)


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--val",
            type=PATH,
            metavar="FILE",
            callback=read_images,
            help="Images that choose the best epoch.",
        ),
        click.option(
            "--recipe",
            type=click.Choice(["default", "paper"], case_sensitive=False),
            help="paper is the ESA paper's two-layer GCN and max-of-hinges loss.",
        ),
        click.option("--epochs", type=click.IntRange(min=1), help="Passes over the images.  [default: 12]"),
        click.option(
            "--cnn",
            metavar="MODEL",
            help="Encode photographs, not graphs, with a CNN such as microsoft/resnet-50.",
        ),
        click.option("--text-model", metavar="MODEL", help="A sentence encoder to use in place of MiniLM."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--image", metavar="KEY", help="List the captions that fit this image instead.")
@click.option("--source", metavar="NAME", help="By default, every source that is not part of an alignment.")
@model_option
@click.option("--limit", default=10, show_default=True, help="How many rows to list.")
@click.option("--cypher", metavar="QUERY", help="Run this query instead, with $index and $vector filled in.")
@format_option
@gallery_option
def search(
    words: tuple[str, ...],
    image: str | None,
    source: str | None,
    model: Path | None,
    limit: int,
    cypher: str | None,
    format: str,
    output: Path | None,
) -> None:
    """List the images whose graphs fit a sentence, with their matching triples.

    Graphs that are new or changed are indexed first.

    \b
    Examples:
      kgctl search "a man riding a horse on a beach"
      kgctl search --image vg:20 --source merged --model retrieval.safetensors
    """
    if bool(words) == (image is not None) or (cypher and not words):
        raise click.UsageError("give either a text, with or without --cypher, or --image")
    if output and (cypher or image is not None):
        raise click.UsageError("-o draws the images found for a text, without --cypher or --image")
    text = " ".join(words)
    with kgctl.connect() as kg:
        if cypher:
            found = kg.query(cypher, kg.search_parameters(text, source, model=model))
            return print_rows(found, format, found.columns, decimals=3)
        if image is not None:
            rows = [hit._asdict() for hit in kg.search_captions(image, source, limit=limit, model=model)]
        else:
            hits = kg.search(text, source, limit=limit, model=model)
            if output:
                kg.gallery(hits, output, text)
            rows = [hit._asdict() for hit in hits]
            if format == "table":
                rows = [
                    row | {"matches": "; ".join(row["matches"]), "path": row["path"] or ""} for row in rows
                ]
    print_rows(rows, format, decimals=3)
    if not rows:
        click.echo("No graph has an object to match.", err=True)


@click.command("retrieval")
@click.option("--source", required=True, metavar="NAME", help="Its images' captions may be any source's.")
@click.option(
    "-o",
    "--output",
    type=PATH,
    default="retrieval.safetensors",
    show_default=True,
    metavar="FILE",
    help="The checkpoint.",
)
@images_option
@training_options
@click.option("--seed", type=click.IntRange(0, 2**32), help="Seeds every random choice.  [default: 0]")
def train_retrieval(source: str, output: Path, **options: Any) -> None:
    """Learn to match a source's graphs with captions. Run it again to resume.

    \b
    Example:
      kgctl train retrieval --source merged --images train.txt --val val.txt
    """
    with kgctl.connect() as kg:
        report = kg.train_retrieval(source, output, **_given(options))
    click.echo(
        f"Trained on {counted(report.images, 'image')} and {counted(report.captions, 'caption')} "
        f"for {counted(report.epochs, 'epoch')}, to a loss of {report.loss:.3f}."
    )
    if report.val_rsum is not None:
        click.echo(f"The six recalls on the validation images sum to {report.val_rsum:.1f}.")
    click.echo(f"Wrote {output}.")


@click.command("retrieval")
@click.option(
    "--source", "sources", required=True, multiple=True, metavar="NAME", help="Repeat for more rows."
)
@images_option
@model_option
@click.option("--train", type=PATH, metavar="FILE", callback=read_images, help="Train on these images first.")
@training_options
@click.option("--seeds", type=click.IntRange(min=1), help="Models to train per source.  [default: 3]")
@format_option
def evaluate_retrieval(sources: tuple[str, ...], format: str, **options: Any) -> None:
    """Recall at 1, 5 and 10 in both directions, as in Table 2 of the ESA paper.

    \b
    Examples:
      kgctl eval retrieval --source merged --images test.txt --model retrieval.safetensors
      kgctl eval retrieval --source vg --source merged --train train.txt --images test.txt
    """
    with kgctl.connect() as kg:
        scores = kg.evaluate_retrieval(sources, **_given(options))
    print_rows([score.text_row() if format == "table" else score.row() for score in scores], format)
    click.echo("In percent, as the mean ± standard deviation over seeds. Ties are not hits.", err=True)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Leave the defaults to the library, which `--help` must not import."""
    return {name: value for name, value in options.items() if value is not None}
