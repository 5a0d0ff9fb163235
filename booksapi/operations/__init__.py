"""The one definition of each operation. Every module here that defines some is found by `registry.operations`."""
