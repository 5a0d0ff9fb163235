"""What needs both the notes and the books: who may see a note, its citations, recall and todos."""
