"""A module for each format of log, which reads it into a `RawLog`. `files.py`, one level up, chooses among them."""
