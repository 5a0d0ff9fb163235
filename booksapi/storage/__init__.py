"""Where books are kept: the library folder, and the PostgreSQL index of it."""
