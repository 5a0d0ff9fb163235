"""Finding PostgreSQL's server programs on this machine. Run as a script, it installs them if they are missing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from booksapi.errors import Unavailable
from booksapi.settings import load_settings

OLDEST_MAJOR = 14
_PACKAGERS_FOLDERS = [
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
]


class Programs(NamedTuple):
    """Where PostgreSQL's server programs are, and their major version."""

    folder: Path
    major: int


def _conda_prefix() -> Path:
    # Root's server runs as another account, which cannot reach into root's home.
    return Path("/opt/booksapi/postgres") if os.geteuid() == 0 else platformdirs.user_data_path("booksapi") / "postgres"


def _folders() -> Iterator[Path]:
    """Yield the folders where the programs may be, the likeliest first."""
    if on_path := shutil.which("pg_ctl"):
        yield Path(on_path).resolve().parent
    if pg_config := shutil.which("pg_config"):
        printed = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True).stdout.strip()
        if printed:
            yield Path(printed)
    for pattern in _PACKAGERS_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)
    yield _conda_prefix() / "bin"


def _major(folder: Path) -> int:
    """Give the major version of the programs in a folder, or 0 if they are not all there."""
    if not all(os.access(folder / program, os.X_OK) for program in ("initdb", "pg_ctl", "postgres")):
        return 0
    printed = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    number = re.search(r"\d+", printed)
    return int(number[0]) if number else 0


def install_command() -> str | None:
    """Give the shell command that installs PostgreSQL on this machine, if a known package manager is here."""
    apt = "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql"
    if shutil.which("apt-get") and os.geteuid() == 0:
        return apt
    if shutil.which("brew"):
        return "brew install postgresql@17"
    for conda in ("micromamba", "mamba", "conda"):
        if shutil.which(conda):
            prefix = shlex.quote(str(_conda_prefix()))
            return f"{conda} create -y -p {prefix} --override-channels -c conda-forge postgresql"
    return f"sudo sh -c {shlex.quote(apt)}" if shutil.which("apt-get") else None


def find_programs(chosen: Path | None = None) -> Programs:
    """Find programs that are new enough, in the chosen folder or else in the usual places."""
    folders = [chosen.resolve()] if chosen else _folders()
    for folder in folders:
        if (major := _major(folder)) >= OLDEST_MAJOR:
            return Programs(folder, major)
    command = install_command()
    remedy = f"Install them with: {command}" if command else "Install them with your system's package manager."
    raise Unavailable(
        "postgres_missing",
        f"PostgreSQL's server programs, {OLDEST_MAJOR} or later, are not in {chosen or 'any of the usual places'}.",
        f"{remedy}\nOr set BOOKSAPI_POSTGRES_BIN to their folder, or BOOKSAPI_DATABASE_URL to a server.",
    )


def _install_if_missing() -> None:
    settings = load_settings()
    try:
        find_programs(settings.postgres_bin)
    except Unavailable as missing:
        if settings.database_url:
            return
        command = install_command()
        if settings.postgres_bin or not command:
            sys.exit(str(missing))
        print(f"Installing PostgreSQL: {command}", flush=True)
        sys.exit(subprocess.run(command, shell=True).returncode)


if __name__ == "__main__":
    _install_if_missing()
