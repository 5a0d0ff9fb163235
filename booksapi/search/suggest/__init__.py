"""What to search for instead, when a search has no hits."""
