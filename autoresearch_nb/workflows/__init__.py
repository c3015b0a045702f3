"""One package for each workflow. None imports another."""
