"""A book's series and tags, where it came from, and what the user has said of it."""

from alembic import op

revision = "0002"
down_revision = "0001"

_COLUMNS = """
ALTER TABLE booksapi.books
    ADD series text NOT NULL DEFAULT '',
    ADD series_index double precision,
    ADD tags text[] NOT NULL DEFAULT '{}',
    ADD source_name text NOT NULL DEFAULT '',
    ADD added timestamptz,
    ADD is_private boolean NOT NULL DEFAULT false,
    ADD position integer[];
"""


def upgrade() -> None:
    op.execute(_COLUMNS)
