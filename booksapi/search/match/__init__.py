"""Finding exactly where a query matches."""
