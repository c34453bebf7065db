"""Claim an empty database, and refuse one that is not ours to use."""

from kgctl import cypher
from kgctl.errors import DatabaseError
from kgctl.store.database import Database

SCHEMA_VERSION = 1
LABELS_READ = "labels"
"""The fact that says whether `find` has linked every stored label to WordNet."""


def ensure_schema(database: Database) -> None:
    if _is_claimed(database):
        return
    taken = [row["label"] for row in database.read("schema_labels_in_use")]
    # Asking again tells other people's nodes from those of a kgctl that started just before us.
    if taken and not _is_claimed(database):
        raise DatabaseError(
            f"this database already has nodes labelled {', '.join(taken)} that kgctl did not make; "
            "choose another with NEO4J_DATABASE"
        )
    create_indexes(database, "schema_create")
    record(database, "schema", SCHEMA_VERSION)


def create_indexes(database: Database, query: str) -> None:
    """Run each statement of `cypher/<query>.cypher`."""
    for statement in filter(str.strip, cypher.load(query).split(";")):
        try:
            database.execute(statement, {}, write=True)
        except DatabaseError:  # IF NOT EXISTS does not cover two clients that create one index at once
            database.execute(statement, {}, write=True)


def _is_claimed(database: Database) -> bool:
    version = recorded(database, "schema")
    if version is not None and int(version) > SCHEMA_VERSION:
        raise DatabaseError(
            f"this database has schema version {version}, and this kgctl knows up to {SCHEMA_VERSION}; "
            "upgrade kgctl"
        )
    return version is not None


def recorded(database: Database, name: str) -> str | None:
    """A fact that the database keeps about itself, such as its `schema` or its `wordnet` release."""
    rows = database.read("fact_read", name=name)
    return str(rows[0]["value"]) if rows else None


def record(database: Database, name: str, value: str | int) -> None:
    database.write("fact_write", name=name, value=value)
