"""What all formats share once they are lines: finding headings, cutting chapters and joining paragraphs."""
