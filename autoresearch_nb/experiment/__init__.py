"""What plan and loop share: the config, a private copy of the project, and measuring a change in it."""
