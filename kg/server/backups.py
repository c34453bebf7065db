"""Back up and restore a home's database, as a Neo4j dump."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from kgctl.errors import InputError
from kgctl.loaders.files import replacing
from kgctl.progress import Progress
from kgctl.server.java import java_command
from kgctl.server.local import ADMIN_TOOL, LocalServer

DUMP_SIGNATURES = (b"DZV1", b"DGV1")


def back_up(server: LocalServer, file: Path, progress: Progress) -> None:
    """Neo4j Community dumps only a stopped database, so the server pauses meanwhile."""
    if file.suffix.lower() == ".gz":
        raise InputError(f"{file}: a dump is compressed already; name it without .gz")
    with replacing(file) as stream, server.paused():
        progress.say(f"Writing {file}...")
        _dump(server, stream, progress)


def restore(server: LocalServer, file: Path, progress: Progress) -> Path:
    """Replace the database with a dump's, and return the backup that was first made of it."""
    with file.open("rb") as stream:
        if stream.read(4) not in DUMP_SIGNATURES:
            raise InputError(f"{file}: this is not a backup that `kgctl db backup` wrote")
    java = java_command(progress)
    scratch, previous = server.folder / "restoring", server.home / "before-restore.dump"
    with server.paused():
        progress.say(f"Reading {file}...")
        # The dump is unpacked on the side, so that a damaged one costs nothing.
        shutil.rmtree(scratch, ignore_errors=True)
        for part in ("databases", "transactions"):
            (scratch / "data" / part).mkdir(parents=True)
        with file.open("rb") as stream:
            arguments = [ADMIN_TOOL, "database", "load", "neo4j", "--from-stdin"]
            server.run_tool(java, arguments, scratch, f"could not read {file}", stdin=stream)
        with replacing(previous) as output:
            _dump(server, output, progress)
        # One rename moves the store and its logs together, so they can never be of different databases.
        shutil.copytree(
            server.folder / "data", scratch / "data", dirs_exist_ok=True, ignore=lambda *_: ["neo4j"]
        )
        (server.folder / "data").rename(scratch / "replaced")
        (scratch / "data").rename(server.folder / "data")
        shutil.rmtree(scratch)
    return previous


def _dump(server: LocalServer, stream: IO[bytes], progress: Progress) -> None:
    # Not through standard output, where Java may print warnings of its own.
    with TemporaryDirectory(dir=server.folder) as folder:
        arguments = [ADMIN_TOOL, "database", "dump", "neo4j", f"--to-path={Path(folder).name}"]
        server.run_tool(java_command(progress), arguments, server.folder, "could not write a backup")
        with Path(folder, "neo4j.dump").open("rb") as dump:
            shutil.copyfileobj(dump, stream)
