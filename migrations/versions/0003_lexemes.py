"""The index by book, in place of that by chapter. Each book is then indexed again, as the index's version is new."""

from alembic import op

revision = "0003"
down_revision = "0002"

_TABLES = """
DROP TABLE booksapi.chapter_parts;
CREATE TABLE booksapi.lexemes (
    book integer NOT NULL,
    lexemes tsvector NOT NULL
);
-- A search never reads the lexemes of a row, but only their index.
ALTER TABLE booksapi.lexemes ALTER lexemes SET STATISTICS 0;
CREATE INDEX lexemes_of_book ON booksapi.lexemes (book);
CREATE INDEX lexemes_index ON booksapi.lexemes USING gin (lexemes);
"""


def upgrade() -> None:
    op.execute(_TABLES)
