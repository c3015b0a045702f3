"""The fronts. Each renders any workflow's questions and report, and knows no workflow by name."""
