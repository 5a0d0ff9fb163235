"""Every library in the tests has a real PostgreSQL database, in one server for each process that runs tests."""

import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from booksapi.library.ingest import following
from booksapi.library.library import OpenLibrary
from booksapi.settings import Settings
from booksapi.storage.cache_folder import positions_in_cache
from tests.support.api import Api
from tests.support.commands import Commands
from tests.support.databases import database_server
from tests.support.forks import ForkingProduct
from tests.support.model import scripted_model

for name in [name for name in os.environ if name.startswith("BOOKSAPI_") and name != "BOOKSAPI_POSTGRES_BIN"]:
    del os.environ[name]


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with database_server(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def new_database(postgres):
    """Make a database without tables, given any options of CREATE DATABASE."""
    with ExitStack() as made:
        yield lambda options="": made.enter_context(postgres.empty(options))


@pytest.fixture
def database_url(postgres, tmp_path):
    with postgres.migrated() as url:
        yield url
    # Opening a library looks at every other one's positions, so those left in the cache would slow each later test.
    shutil.rmtree(positions_in_cache(tmp_path / "library"), ignore_errors=True)


@pytest.fixture
def open_library(tmp_path, database_url):
    with ExitStack() as opened:

        def open_(take_over=False, **settings):
            chosen = {"library": tmp_path / "library", "database_url": database_url} | settings
            library = opened.enter_context(OpenLibrary(Settings(**chosen), take_over))
            library.synchronise()
            return library

        yield open_


@pytest.fixture
def library(open_library):
    return open_library()


@pytest.fixture
def api(library, tmp_path):
    return Api(library, tmp_path)


@pytest.fixture
def cli(tmp_path, database_url):
    """The command line in this process, on the same library and database as `api`."""
    return Commands(tmp_path, database_url=database_url)


@pytest.fixture
def open_folder():
    """One that a program can use after it has dropped root."""
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def model():
    with scripted_model() as server:
        yield server


@pytest.fixture
def product(tmp_path, database_url):
    """The installed command in processes of its own, on the same library and database as `api`."""
    with ForkingProduct(tmp_path, database_url=database_url) as product:
        yield product


@pytest.fixture
def alone(tmp_path):
    """The installed command, with its private PostgreSQL."""
    with ForkingProduct(tmp_path) as product:
        yield product


@pytest.fixture(scope="session")
def open_shared_api(postgres, tmp_path_factory):
    """Open an empty library with any settings, in a `with` block, for a fixture that outlives one test."""

    @contextmanager
    def open_(**settings):
        scratch = tmp_path_factory.mktemp("shared")
        with (
            postgres.migrated() as url,
            OpenLibrary(Settings(library=scratch / "library", database_url=url, **settings)) as library,
        ):
            library.synchronise()
            yield Api(library, scratch)

    return open_


@pytest.fixture(scope="module")
def shared_api(open_shared_api):
    """One library for a whole module. Fixtures of module scope add its books, and tests only read them."""
    with open_shared_api() as api:
        yield api


@pytest.fixture(scope="session")
def samples_api(open_shared_api):
    """One library of the sample books for the whole run. Tests only read it."""
    with open_shared_api() as api:
        api.add_samples()
        yield api


@pytest.fixture
def changes(api, monkeypatch):
    """Look twice at the followed folders, as a server would, and give the status of each import."""
    monkeypatch.setattr(following, "_PARTS_OF_THE_TIME", 0)
    return lambda: [outcome.status for _ in range(2) for outcome in api.library.take_changes()]
