"""PostgreSQL: all the SQL, and the private server."""
