"""Progress and prompts at a terminal."""
