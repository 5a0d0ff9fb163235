"""The library: the folder, its database, and everything that is done with the two together.

Start at `view.py`, which is all that an operation or a page is handed.
"""
