"""The passages that answer a question in plain words."""
