"""Measures grounding and conflict finding against their targets. Run `python -m benchmarks DATA`."""
