"""HTML and XHTML read into lines. EPUB and Markdown are read through it too."""
