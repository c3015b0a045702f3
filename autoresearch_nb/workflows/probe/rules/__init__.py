"""Reading and writing English without a model."""
