"""Plumbing that no library call covers. It knows nothing of runs."""
