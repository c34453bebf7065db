"""`kgctl db`: the local server."""

import os
from pathlib import Path

import click

import kgctl
from kgctl.cli.options import PATH


@click.group()
def db() -> None:
    """Control the local Neo4j server. Other commands start it when they need it.

    \b
    Example:
      kgctl db status
    """


@db.command()
def start() -> None:
    """Start the server, fetching it on first use.

    \b
    Example:
      KGCTL_HOME=./project-graph kgctl db start
    """
    with kgctl.connect() as kg:
        click.echo(f"Neo4j is running at {kg.database.uri}")


@db.command()
def stop() -> None:
    """Stop the local server. Its data stays.

    \b
    Example:
      kgctl db stop
    """
    from kgctl.server.local import LocalServer

    click.echo("Neo4j has stopped." if LocalServer().stop() else "The local Neo4j was not running.")


@db.command()
def status() -> None:
    """Say whether the server is running, and how to connect to it.

    \b
    Example:
      kgctl db status
    """
    from kgctl.server.local import USERNAME, LocalServer

    if os.environ.get("NEO4J_URI"):
        with kgctl.connect() as kg:
            click.echo(f"Neo4j is running at {kg.database.uri} (from NEO4J_URI)")
        return
    server = LocalServer()
    if state := server.status():
        click.echo(f"Neo4j is running at {state.uri} (pid {state.pid})")
        click.echo(f"User: {USERNAME}\nPassword file: {server.password_file}")
    else:
        click.echo("Neo4j is stopped.")
    click.echo(f"Home: {server.home}")


@db.command()
@click.argument("file", type=PATH)
def backup(file: Path) -> None:
    """Write the whole local database to FILE. The server pauses meanwhile.

    \b
    Example:
      kgctl db backup graph.dump
    """
    kgctl.backup(file)
    click.echo(f"Wrote {file}.")


@db.command()
@click.argument("file", type=PATH)
def restore(file: Path) -> None:
    """Replace the local database with the backup FILE, after backing it up in the home.

    \b
    Example:
      kgctl db restore graph.dump
    """
    previous = kgctl.restore(file)
    click.echo(f"Restored {file}. The database as it was before is in {previous}.")
