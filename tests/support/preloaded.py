"""Imported once by the process that servers are forked from, so that none of them has to wait for all this."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does before it imports NumPy

import booksapi.cli.app
import booksapi.web.server  # noqa: F401
import tests.support.forks  # noqa: F401
from booksapi.api.registry import api_version
from booksapi.search.index import index_version
from booksapi.search.tables import make_tables

api_version()
index_version()
make_tables()
