"""A book's editions: which file is a new one, putting it in place with its notes, and bringing an earlier one back."""
