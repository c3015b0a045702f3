"""The ways to use a run. Each shows any workflow, from its forms and its report."""
