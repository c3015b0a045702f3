"""Drawing up questions and answering them without a model."""
