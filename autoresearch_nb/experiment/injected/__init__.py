"""Code that runs in the project's own Python, which may be old and has nothing of ours. It imports little."""
