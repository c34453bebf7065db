"""Start, find and stop the server of one home."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec
import psutil
from platformdirs import user_data_path

from kgctl.errors import DatabaseError
from kgctl.progress import Progress

USERNAME = "neo4j"
ADMIN_TOOL = "org.neo4j.cli.AdminTool"
START_SECONDS = 300
STOP_SECONDS = 120
PORT_ATTEMPTS = 3
POLL_SECONDS = 0.1


class ServerState(msgspec.Struct, frozen=True):
    """What `server.json` records of the last start."""

    pid: int = 0
    port: int = 0
    http_port: int = 0

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


class LocalServer:
    """The Neo4j server whose data lives in `home` (default: `KGCTL_HOME`, else the user's data folder)."""

    def __init__(self, home: str | os.PathLike[str] | None = None, progress: Progress | None = None) -> None:
        self.home = (
            Path(home or os.environ.get("KGCTL_HOME") or user_data_path("kgctl")).expanduser().resolve()
        )
        self.password_file = self.home / "password"
        self.folder = self.home / "neo4j"
        self._log = self.folder / "console.log"
        self._state_file = self.home / "server.json"
        self._home_argument = f"--home-dir={self.folder}"
        self._progress = progress or Progress()

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="utf-8").strip()

    def status(self) -> ServerState | None:
        """The running server, if there is one."""
        state = self._recorded_state()
        return state if self._is_ours(state.pid) else None

    def start(self) -> ServerState:
        """Return the running server, starting it first if need be. It outlives this process."""
        if state := self.status():
            return state
        with self._lock():
            return self.status() or self._launch()

    def stop(self) -> bool:
        """Shut the server down, and say whether one was running."""
        if not self.folder.exists():
            return False
        with self._lock():
            return self._end_processes()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Shut the server down cleanly, keep other commands waiting meanwhile, and start it again."""
        with self._lock():
            if not self.status():
                self._launch()  # which creates the store, or recovers it after a crash
            self._end_processes()
            try:
                yield
            finally:
                self._launch()

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.home / "server.lock")

    def _launch(self) -> ServerState:
        from kgctl.server.java import java_command, write_settings

        self._end_processes()  # one that an interrupted start left behind would hold the store's lock
        java = java_command(self._progress)
        self._progress.say(f"Starting Neo4j in {self.home}...")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        last = self._recorded_state()
        for _ in range(PORT_ATTEMPTS):
            port, http_port = _free_ports(last.port, last.http_port)
            write_settings(self.folder / "conf", port, http_port)
            self._set_first_password(java)
            process = self._spawn(java)
            if self._await_start(process):
                state = ServerState(process.pid, port, http_port)
                self._state_file.write_bytes(msgspec.json.encode(state))
                return state
            if "already in use" not in self._log_text():
                break
        raise self._failure("did not start")

    def _set_first_password(self, java: list[str]) -> None:
        if (self.folder / "data" / "databases" / "system").exists():
            return
        password = secrets.token_hex(24)
        _write_private(self.password_file, password)
        # An argument file keeps the password out of the process list.
        arguments = self.folder / "admin.args"
        _write_private(arguments, f"{ADMIN_TOOL} dbms set-initial-password {password}")
        try:
            self.run_tool(java, [f"@{arguments.name}"], self.folder, "could not be set up")
        finally:
            arguments.unlink()

    def run_tool(
        self,
        java: list[str],
        arguments: list[str],
        folder: Path,
        failure: str,
        stdin: IO[bytes] | int = subprocess.DEVNULL,
    ) -> None:
        """Run a short Java program on the Neo4j home `folder`, with this server's settings."""
        homes = {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(self.folder / "conf")}
        with self._log.open("wb") as log:
            command = [*java, "-XX:TieredStopAtLevel=1", *arguments]
            done = subprocess.run(
                command, cwd=folder, env=os.environ | homes, stdin=stdin, stdout=log, stderr=log
            )
        if done.returncode:
            raise self._failure(failure)

    def _spawn(self, java: list[str]) -> subprocess.Popen[bytes]:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        main = "org.neo4j.server.CommunityEntryPoint"
        with self._log.open("wb") as log:
            return subprocess.Popen(
                [*java, main, "--console-mode", self._home_argument, f"--config-dir={self.folder / 'conf'}"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )

    def _await_start(self, process: subprocess.Popen[bytes]) -> bool:
        """Watch the log, not the port: whoever answers on the port may not be our server."""
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            if " Started." in self._log_text():
                return True
            time.sleep(POLL_SECONDS)
        process.kill()
        process.wait()
        return False

    def _end_processes(self) -> bool:
        ours = [pid for pid in psutil.pids() if self._is_ours(pid)]
        for pid in ours:
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                    if time.monotonic() > deadline:
                        process.kill()  # safe: the next start replays the transaction log
                    time.sleep(POLL_SECONDS)
        return bool(ours)

    def _is_ours(self, pid: int) -> bool:
        """Process ids are reused, so only the command line proves that a process is this home's."""
        try:
            return self._home_argument in psutil.Process(pid).cmdline()
        except psutil.Error:
            return False

    def _recorded_state(self) -> ServerState:
        try:
            return msgspec.json.decode(self._state_file.read_bytes(), type=ServerState)
        except (FileNotFoundError, msgspec.DecodeError):
            return ServerState()

    def _log_text(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def _failure(self, what: str) -> DatabaseError:
        lines = self._log_text().splitlines() or ["no output"]
        causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
        return DatabaseError(f"Neo4j {what}: {(causes or lines)[-1].strip()[:200]} (see {self._log})")


def _free_ports(*preferred: int) -> list[int]:
    """Keep the last ports where possible, so that other tools' saved connections go on working."""
    ports = []
    with ExitStack() as held:  # until all are chosen, so that no two are the same
        for port in preferred:
            try:
                listener = socket.create_server(("127.0.0.1", port))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            ports.append(held.enter_context(listener).getsockname()[1])
    return ports


def _write_private(path: Path, text: str) -> None:
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    path.write_text(f"{text}\n", encoding="utf-8")
