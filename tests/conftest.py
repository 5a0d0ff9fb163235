"""Every test gets a real PostgreSQL database of its own, in one server that the whole run shares."""

import os
import secrets
from contextlib import ExitStack

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from booksapi.library.library import Library
from booksapi.settings import Settings
from booksapi.storage.postgres.cluster import PrivateCluster
from booksapi.storage.postgres.programs import find_programs
from tests.support.api import Api
from tests.support.processes import Product

for name in [name for name in os.environ if name.startswith("BOOKSAPI_") and name != "BOOKSAPI_POSTGRES_BIN"]:
    del os.environ[name]


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    cluster = PrivateCluster(tmp_path_factory.mktemp("postgres"), find_programs(Settings().postgres_bin))
    try:
        cluster.ensure_running()
        yield cluster.conninfo
    finally:
        cluster.leave()


@pytest.fixture
def new_database(postgres):
    names = []

    def make(options=""):
        names.append(f"test_{secrets.token_hex(6)}")
        admin.execute(f"CREATE DATABASE {names[-1]} TEMPLATE template0 {options}")
        return make_conninfo(postgres, dbname=names[-1])

    with psycopg.connect(postgres, autocommit=True) as admin:
        yield make
        for name in names:
            admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture
def open_library(tmp_path, database_url):
    with ExitStack() as opened:

        def open_(take_over=False, **settings):
            chosen = {"library": tmp_path / "library", "database_url": database_url} | settings
            library = opened.enter_context(Library(Settings(**chosen), take_over))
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
def product(tmp_path, database_url):
    """The installed command, on the same library and database as `api`."""
    with Product(tmp_path, database_url=database_url) as product:
        yield product


@pytest.fixture
def alone(tmp_path):
    """The installed command, with its private PostgreSQL."""
    with Product(tmp_path) as product:
        yield product
