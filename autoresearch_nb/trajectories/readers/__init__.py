"""A module for each format of log. `files.py`, one level up, chooses among them.

Text becomes a `RawLog`, whose columns have yet to be given a meaning. What a tool is known by becomes a `History`.
"""
