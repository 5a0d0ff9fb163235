"""Books, their chapters and paragraphs, the index of the chapters, and the cache of embeddings."""

from alembic import op

revision = "0001"
down_revision = None

# Rows of text have no foreign key, whose check on every row would double the time to load them. A book's rows are
# written and deleted in one transaction.
_TABLES = """
CREATE TABLE booksapi.library (
    id text PRIMARY KEY,
    is_filled boolean NOT NULL DEFAULT false
);
CREATE TABLE booksapi.books (
    key integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE,
    title text NOT NULL,
    authors text[] NOT NULL,
    language text NOT NULL,
    description text NOT NULL,
    chapters integer NOT NULL,
    chars integer NOT NULL,
    warnings text[] NOT NULL,
    kind text NOT NULL,
    text_hash text NOT NULL,
    record_hash text NOT NULL,
    index_version text NOT NULL
);
CREATE TABLE booksapi.chapters (
    book integer NOT NULL,
    chapter integer NOT NULL,
    title text NOT NULL,
    depth integer NOT NULL,
    paragraphs integer NOT NULL,
    chars integer NOT NULL,
    hash text NOT NULL,
    started text,
    updated text,
    PRIMARY KEY (book, chapter)
);
CREATE TABLE booksapi.paragraphs (
    book integer NOT NULL,
    chapter integer NOT NULL,
    paragraph integer NOT NULL,
    text text NOT NULL,
    speaker text,
    time text,
    PRIMARY KEY (book, chapter, paragraph)
);
CREATE TABLE booksapi.chapter_parts (
    book integer NOT NULL,
    chapter integer NOT NULL,
    part integer NOT NULL,
    lexemes tsvector NOT NULL,
    pairs bytea NOT NULL,
    PRIMARY KEY (book, chapter, part)
);
CREATE TABLE booksapi.vectors (
    key text PRIMARY KEY,
    vector bytea NOT NULL
);
-- A search reads the pairs of every row that the index proposes, and never the lexemes.
ALTER TABLE booksapi.chapter_parts
    ALTER lexemes SET STORAGE EXTERNAL, ALTER lexemes SET STATISTICS 0,
    ALTER pairs SET STORAGE MAIN, ALTER pairs SET STATISTICS 0;
CREATE INDEX chapter_parts_lexemes ON booksapi.chapter_parts USING gin (lexemes);
"""


def upgrade() -> None:
    op.execute(_TABLES)
