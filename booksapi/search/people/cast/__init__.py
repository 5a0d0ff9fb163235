"""The people of a book and their names, found from the text alone. docs/people.md explains the rules."""
