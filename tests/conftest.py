"""Database tests share one real, throwaway Neo4j with WordNet in it."""

import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

import kgctl
from kgctl.cli import main
from kgctl.server.local import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Every test, and every command that one runs, gets this home and never the user's server."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("KGCTL_HOME", str(folder))
        yield folder
    LocalServer(folder).stop()


@pytest.fixture(scope="session")
def shared_kg(home):
    with kgctl.connect(home, quiet=True) as graph:
        graph.ensure_wordnet()
        yield graph


@pytest.fixture
def kg(shared_kg):
    """The database, with no sources in it."""
    yield kgctl.KnowledgeGraph(shared_kg.database, shared_kg.progress)
    for source in shared_kg.sources():
        shared_kg.drop(source["name"])


@pytest.fixture
def cli(kg):
    """Run a command and return click's result. It must succeed, unless `fails` is set."""

    def run(*arguments, fails=False, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
