"""Whole books, searchable by AI agents. The modules of this package are internal; the HTTP API is its interface."""
