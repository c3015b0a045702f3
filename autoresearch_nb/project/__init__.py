"""The user's project, read and never written: its files, a search over them, and the facts that they state."""
