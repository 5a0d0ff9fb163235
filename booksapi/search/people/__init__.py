"""The names in a book, found from the book's own statistics."""
