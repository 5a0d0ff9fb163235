"""People in English, where capitals mark a name but do not say whose it is."""
