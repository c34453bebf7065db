"""`kgctl train kbgan`."""

from pathlib import Path
from typing import Any

import click

import kgctl
from kgctl import extras
from kgctl.cli.generate import print_commands, print_skipped
from kgctl.cli.options import PATH, images_option, read_images
from kgctl.cli.output import counted, printable


@click.command("kbgan", context_settings={"show_default": True})
@click.option("--source", required=True, metavar="NAME", help="A source with relations and photographs.")
@click.option("-o", "--output", type=PATH, default="kbgan.safetensors", help="The checkpoint to write.")
@images_option
@click.option(
    "--val", type=PATH, metavar="FILE", callback=read_images, help="Images to validate on, not train on."
)
@click.option(
    "--preset",
    type=click.Choice(["paper", "small"], case_sensitive=False),
    default="paper",
    help="paper needs a GPU; small trains on two cores.",
)
@click.option(
    "--backbone", metavar="MODEL", help="A timm network in place of the preset's VGG-16 or ResNet-18."
)
@click.option("--epochs", type=click.IntRange(min=1), help="Of joint training, in place of the preset's.")
@click.option("--kb/--no-kb", default=True, help="Refine objects with ConceptNet's facts.")
@click.option("--gan/--no-gan", default=True, help="Regularise by redrawing each picture from its objects.")
@click.option("--glove", type=PATH, metavar="FILE", help="Word vectors for facts, in place of MiniLM's.")
@click.option("--boxes", metavar="SOURCE", help="Train no RPN: take this source's boxes as the proposals.")
@click.option(
    "--drop-objects", default=0.0, metavar="SHARE", help="Hide this share of the true objects, such as 0.2."
)
@click.option(
    "--start-from", type=PATH, multiple=True, metavar="CHECKPOINT", help="Earlier weights. Repeatable."
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0)
def train_kbgan(source: str, output: Path, **options: Any) -> None:
    """Train KB-GAN, which finds objects and relations. After an interrupt, the same command resumes.

    \b
    Examples:
      kgctl train kbgan --source vg --images train.txt --preset small
      torchrun --nproc-per-node 4 -m kgctl train kbgan --source vrd --glove glove.6B.300d.txt
    """
    extras.require("models")
    from kgctl.models.distributed import is_first

    with kgctl.connect(quiet=not is_first()) as kg:
        report = kg.train_kbgan(source, output, **options)
    if not is_first():
        return
    print_skipped(report.skipped)
    joint = report.history["joint"]
    recalls = [epoch.validation for epoch in joint if epoch.validation is not None]
    click.echo(
        f"Trained on {counted(report.images, 'picture')} for {counted(len(joint), 'epoch')}, "
        f"to a loss of {joint[-1].loss:.3f}."
    )
    if recalls:
        recall, epoch = max((recall, epoch) for epoch, recall in enumerate(recalls, 1))
        click.echo(f"Kept epoch {epoch}, with validation SGGen R@50 {recall:.1f}.")
    if report.sheet:
        click.echo(printable(f"Reconstructions: {report.sheet}"))
    detector = ["--model", "owlvit"] if options["boxes"] else []
    print_commands(["generate", "PHOTOS", *detector, "--model", str(output)])
