"""Gathering hits into entries, and putting those in order."""
