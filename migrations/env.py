"""Alembic's entry point. booksapi runs it at every start, inside a transaction that holds the schema's lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="booksapi")
context.run_migrations()
