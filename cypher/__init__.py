"""Every query that kgctl runs, as a file that pastes into a Cypher shell."""

from functools import cache
from importlib.resources import files


@cache
def load(name: str) -> str:
    """Return the text of `name.cypher`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
