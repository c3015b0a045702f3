"""What is done with a probe afterwards: checking it against the code, mapping it and comparing it."""
