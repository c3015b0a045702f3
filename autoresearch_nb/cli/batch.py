"""The `batch` command."""


def batch() -> int:
    raise NotImplementedError
