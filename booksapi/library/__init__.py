"""The library: the folder, its database, and everything that is done with the two together."""
