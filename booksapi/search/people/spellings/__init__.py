"""The other spellings that a book has of a name or a word."""
