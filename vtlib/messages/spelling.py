"""The names of the kernel language, as the learner's language writes them."""


class Spelling(dict[str, str]):
    """From Python's spelling. What it does not list stays as it is, so an empty one is Python's own."""

    def __missing__(self, python: str) -> str:
        return python


PYTHON = Spelling()


class Name(str):
    """A call, a field or a phrase of the kernel language, as the argument of a message."""
