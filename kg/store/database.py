"""The connection: managed transactions, with the driver's errors turned into one line each."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from kgctl import cypher
from kgctl.errors import DatabaseError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Transaction = neo4j.ManagedTransaction
Row = neo4j.Record

RETRY_SECONDS = 20

# Without a handler, the driver's notes on transactions that it retries would reach the terminal.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class _Batch(list[Any]):
    """The driver formats every parameter for a debug log, even when that is off, which is slow."""

    def __repr__(self) -> str:
        return f"<{len(self)} rows>"


def run(transaction: Transaction, query: str, /, **parameters: Any) -> list[Row]:
    """Run `cypher/<query>.cypher` within a transaction."""
    values = {name: _Batch(value) if type(value) is list else value for name, value in parameters.items()}
    return list(transaction.run(cypher.load(query), values))


def overlapped(work: Callable[[Item], Outcome], items: Iterable[Item], workers: int = 2) -> Iterator[Outcome]:
    """`map` on threads, so that client and server work at once, with only a few items in memory."""
    pending: deque[Future[Outcome]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class Database:
    """One database on a Neo4j server or cluster. Safe to share between threads."""

    def __init__(self, uri: str, auth: tuple[str, str] | None, name: str | None) -> None:
        self.uri = uri
        self._name = name
        with self._plain_errors():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=15,
                max_transaction_retry_time=RETRY_SECONDS,
                initial_retry_delay=0.1,
            )
            try:
                self._driver.verify_connectivity()  # fails at once, where a transaction would retry
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._driver.close()

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run `cypher/<query>.cypher` in a read transaction of its own."""
        return self.transact(lambda transaction: run(transaction, query, **parameters), write=False)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run `cypher/<query>.cypher` in a write transaction of its own."""
        return self.transact(lambda transaction: run(transaction, query, **parameters), write=True)

    def execute(self, text: str, parameters: Mapping[str, Any], *, write: bool) -> neo4j.EagerResult:
        """Run any Cypher. Without `write`, the server refuses every change."""
        return self.transact(lambda tx: tx.run(text, dict(parameters)).to_eager_result(), write=write)

    def transact(self, work: Callable[[Transaction], Outcome], *, write: bool) -> Outcome:
        """Call `work` in one transaction. It is called again after a deadlock or a change of leader."""
        # Shared bookmarks let a cluster's readers see what this client has just written.
        bookmarks = self._driver.execute_query_bookmark_manager
        with (
            self._plain_errors(),
            self._driver.session(database=self._name, bookmark_manager=bookmarks, fetch_size=-1) as session,
        ):
            return session.execute_write(work) if write else session.execute_read(work)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise DatabaseError(f"Neo4j at {self.uri} refused the user name or password") from error
        except (ServiceUnavailable, SessionExpired) as error:
            raise DatabaseError(f"cannot reach Neo4j at {self.uri}; is it running?") from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise DatabaseError("this query writes; allow that with --write (write=True)") from error
            raise DatabaseError((error.message or str(error)).splitlines()[0]) from error
        except DriverError as error:
            raise DatabaseError(f"cannot use Neo4j at {self.uri}: {str(error).splitlines()[0]}") from error
