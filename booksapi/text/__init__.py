"""What the importer, the index and the matcher must agree on: characters, words, sentences and titles."""
