"""The library folder, which is the truth that the database indexes."""
