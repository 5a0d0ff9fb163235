"""What the PostgreSQL index holds of a text, and what a query asks of it."""
