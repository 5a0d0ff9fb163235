"""The private PostgreSQL of one library: started by its first user, stopped by its last, and only ever a cache."""

import fcntl
import hashlib
import os
import pwd
import shutil
import stat
import subprocess
import time
from pathlib import Path

import platformdirs
import psycopg
from psycopg.conninfo import make_conninfo

from booksapi.errors import Unavailable
from booksapi.files import locked, try_lock
from booksapi.storage.postgres.programs import Programs

_LONGEST_SOCKET_FOLDER = 80  # a socket's whole path has about 100 bytes
_RETRY_SECONDS = 5
_CONFIGURATION = """
listen_addresses = ''
unix_socket_directories = '{socket}'
port = 5432
max_connections = 200
wal_level = minimal
max_wal_senders = 0
max_wal_size = 512MB
min_wal_size = 32MB
synchronous_commit = off  # whatever a crash loses is indexed again from the library folder
log_checkpoints = off
log_min_error_statement = panic
"""


def clusters_folder() -> Path:
    return Path("/var/cache/booksapi") if os.geteuid() == 0 else platformdirs.user_cache_path("booksapi")


def _account() -> pwd.struct_passwd | None:
    """The account that runs the server for root, since PostgreSQL refuses to run as root itself."""
    if os.geteuid() != 0:
        return None
    accounts = {account.pw_name: account for account in pwd.getpwall()}
    return accounts.get("postgres") or pwd.getpwnam("nobody")


class _Server:
    def __init__(self, home: Path, programs: Programs) -> None:
        self.home, self._programs, self._account = home, programs, _account()
        self._data = home / "data"
        near = str(self._data)
        fits = len(os.fsencode(near)) <= _LONGEST_SOCKET_FOLDER and near.isascii() and not set(near) & set(" ,'\"\\")
        self._socket = self._data if fits else Path("/tmp", f"booksapi-{os.geteuid()}-{home.name}")
        self.conninfo = make_conninfo(host=str(self._socket), port=5432, user="booksapi", dbname="postgres")

    def _run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        account = self._account
        return subprocess.run(
            [self._programs.folder / program, *arguments],
            env={"PGDATA": str(self._data), "PATH": os.defpath, "LC_ALL": "C"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=[] if account else None,
        )

    def _make_private_folder(self, folder: Path) -> None:
        owner = self._account.pw_uid if self._account else os.geteuid()
        if not os.path.lexists(folder):
            folder.mkdir(mode=0o700)
            os.chown(folder, owner, self._account.pw_gid if self._account else -1)
        found = folder.lstat()
        if found.st_uid != owner or not stat.S_ISDIR(found.st_mode):
            raise Unavailable("postgres_failed", f"{folder} belongs to someone else.", "Remove it.")

    def _failure(self, result: subprocess.CompletedProcess[str]) -> Unavailable:
        log = self._data / "server.log"
        said = (log.read_text(errors="replace") if log.exists() else result.stderr).strip()[-600:]
        return Unavailable(
            "postgres_failed",
            f"The private PostgreSQL in {self.home} did not start: {said}",
            "Check the free space and the permissions there, or set BOOKSAPI_DATABASE_URL to another server.",
        )

    def _create(self) -> None:
        self.discard()
        self._make_private_folder(self._data)
        result = self._run(
            "initdb", "--username=booksapi", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )
        if result.returncode:
            raise self._failure(result)
        with (self._data / "postgresql.conf").open("a") as configuration:
            configuration.write(_CONFIGURATION.format(socket=self._socket))
        (self.home / "major").write_text(str(self._programs.major))

    def _start(self) -> subprocess.CompletedProcess[str]:
        self._make_private_folder(self._socket)
        return self._run("pg_ctl", "start", "--wait", "--timeout=600", f"--log={self._data / 'server.log'}")

    def _answers(self) -> bool:
        try:
            if self._socket.exists():
                self._make_private_folder(self._socket)
            psycopg.connect(self.conninfo, connect_timeout=10).close()
        except psycopg.OperationalError:
            return False
        return True

    def ensure_running(self) -> None:
        if self._answers():
            return
        major = self.home / "major"
        if major.exists() and major.read_text() == str(self._programs.major) and self._data.exists():
            # After a crash, the old server's processes take a moment to notice and leave.
            give_up = time.monotonic() + _RETRY_SECONDS
            while time.monotonic() < give_up:
                if self._start().returncode == 0 or self._answers():
                    return
                time.sleep(0.2)
        self._create()
        if (result := self._start()).returncode:
            raise self._failure(result)

    def stop(self, mode: str = "fast") -> None:
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")
        if self._socket != self._data:
            shutil.rmtree(self._socket, ignore_errors=True)

    def discard(self) -> None:
        self.stop("immediate")
        (self.home / "major").unlink(missing_ok=True)
        shutil.rmtree(self._data, ignore_errors=True)


def _discard_orphans(clusters: Path, programs: Programs) -> None:
    for note in clusters.glob("*/library"):
        if not os.path.lexists(os.fsdecode(note.read_bytes())):
            with note.open("rb") as use:
                if try_lock(use):
                    _Server(note.parent, programs).discard()
                    shutil.rmtree(note.parent, ignore_errors=True)


class PrivateCluster:
    """Each user holds a shared lock on the file `library`. Starting and stopping lock the clusters' folder."""

    def __init__(self, library: Path, programs: Programs) -> None:
        path = os.fsencode(library.resolve())
        self._clusters = clusters_folder()
        self._server = _Server(self._clusters / hashlib.sha256(path).hexdigest()[:16], programs)
        self._process = os.getpid()
        self.conninfo = self._server.conninfo
        self._clusters.mkdir(parents=True, exist_ok=True)
        with locked(self._clusters):
            _discard_orphans(self._clusters, programs)
            self._server.home.mkdir(exist_ok=True)
            for folder in (self._clusters, self._server.home):
                folder.chmod(0o711)
            note = self._server.home / "library"
            note.write_bytes(path)
            self._use = note.open("rb")
            fcntl.flock(self._use, fcntl.LOCK_SH)

    def ensure_running(self) -> None:
        with locked(self._clusters):
            self._server.ensure_running()

    def leave(self) -> None:
        if os.getpid() != self._process or self._use.closed:  # a forked worker shares its parent's lock
            return
        with locked(self._clusters), self._use:
            if try_lock(self._use):
                self._server.stop()
