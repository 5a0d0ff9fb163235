"""Exports of ChatGPT, Claude and Grok, read into conversations."""
