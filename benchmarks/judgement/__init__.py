"""What a model adds: the same work with it, and with no key. docs/judgement.md has the figures."""
