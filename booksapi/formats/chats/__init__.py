"""Exports of ChatGPT, Claude and Grok, read into conversations. None of the three publishes its format."""
