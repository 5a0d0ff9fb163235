"""Notes: plain files in the library folder, with their history, links and citations."""
