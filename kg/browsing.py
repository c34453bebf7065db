"""The query and the address with which Neo4j Browser opens on a picture."""

import json
import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from kgctl import cypher
from kgctl.server.local import USERNAME, ServerState
from kgctl.store.database import Database
from kgctl.store.lookup import graphs_of_image
from kgctl.store.sources import read_sources, require_source


def browser_query(database: Database, image: str | None = None, source: str | None = None) -> str | None:
    """Cypher for one graph, an integrated one if there is any. None if no graphs are stored."""
    named = [require_source(database, source).name] if source else []
    if image is None:
        sources = read_sources(database)
        aligned = [name for name in sources if sources[name].inputs]
        graphs: Sequence[Sequence[str]] = database.read(
            "graphs_example", sources=named or aligned or [*sources]
        )
    else:
        graphs = graphs_of_image(database, image, named)
    if not graphs:
        return None
    # A link cannot carry parameters. One pass leaves a `$` in the values alone.
    values = {"source": graphs[0][0], "key": graphs[0][1]}
    text = re.sub(r"^//.*\n", "", cypher.load("browse_graph")).strip()
    return re.sub(r"\$(\w+)", lambda name: _literal(values[name[1]]), text)


def browser_url(server: ServerState, query: str | None) -> str:
    """The address holds no password, and Browser does not run the query until it is told to."""
    fields = {"dbms": f"bolt://{USERNAME}@127.0.0.1:{server.port}"}
    fields |= {"cmd": "edit", "arg": query} if query else {}
    return f"http://127.0.0.1:{server.http_port}/browser/?{urlencode(fields, quote_via=quote)}"


def _literal(text: str) -> str:
    """JSON's strings are Cypher's. Browser decodes its address twice, so a URL's signs are escaped too."""
    return re.sub("[%&+#=?]", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(text, ensure_ascii=False))
