"""Markdown as it was saved: read with positions, and changed in place."""
