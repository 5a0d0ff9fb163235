"""The passages of a selection that answer a question."""
