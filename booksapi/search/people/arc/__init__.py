"""The passages that tell the story of a subject, within a budget."""
