"""Finding by meaning, through the embeddings of the user's own endpoint."""
