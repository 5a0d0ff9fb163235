"""EPUB 2 and 3: the package document, the table of contents, and the pages in reading order."""
