"""The reviews that a run can be held to: a checklist, a command, or instructions for a model."""
