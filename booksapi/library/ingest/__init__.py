"""How a file becomes a stored, indexed book."""
