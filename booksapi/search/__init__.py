"""Queries and what they find in text. Nothing here knows a database or a file."""
