"""Files made into books. Nothing here knows a database or the library folder."""
