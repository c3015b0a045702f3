"""English statements: their words, grammar and quantities, and whether two of them conflict."""
