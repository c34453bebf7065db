"""Fetch pinned Maven artifacts into the user's cache, which all homes share."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path, PurePosixPath

import requests
from filelock import FileLock
from jgo.constants import MAVEN_CENTRAL_URL
from platformdirs import user_cache_path

from kgctl.errors import DatabaseError
from kgctl.progress import Progress

PARALLEL_DOWNLOADS = 8
TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    return Path(os.environ.get("KGCTL_CACHE") or user_cache_path("kgctl")).resolve()


def fetch(name: str, progress: Progress) -> list[Path]:
    """Return the files that `name.sha256` lists, downloading those that are absent or damaged."""
    manifest = files(__package__).joinpath(f"{name}.sha256").read_text(encoding="utf-8")
    pins = {artifact: checksum for checksum, artifact in map(str.split, manifest.splitlines())}
    # A folder per set of pins, so that two releases never mix their jars on one class path.
    version = hashlib.sha256(repr(sorted(pins.items())).encode()).hexdigest()[:12]
    folder = cache_folder() / f"{name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    targets = {artifact: folder / PurePosixPath(artifact).name for artifact in pins}
    with FileLock(folder / "download.lock"), ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        wanted = [artifact for artifact in pins if not _is_intact(targets[artifact], pins[artifact])]
        if wanted:
            done = pool.map(lambda artifact: _download(artifact, pins[artifact], targets[artifact]), wanted)
            for _ in progress.track(done, f"Downloading {name}", "files", len(wanted)):
                pass
    return list(targets.values())


def _is_intact(path: Path, checksum: str) -> bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum


def _download(artifact: str, checksum: str, target: Path) -> None:
    repository = os.environ.get("KGCTL_MAVEN_MIRROR") or MAVEN_CENTRAL_URL
    try:
        response = requests.get(f"{repository.rstrip('/')}/{artifact}", timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise DatabaseError(
            f"cannot download {target.name} ({cause}); check the network, or set KGCTL_MAVEN_MIRROR"
        ) from error
    if hashlib.sha256(response.content).hexdigest() != checksum:
        raise DatabaseError(f"the download of {target.name} does not match its pinned SHA-256 sum")
    target.write_bytes(response.content)
