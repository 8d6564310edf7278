"""Names of the kernel language, in the spelling of the learner's."""


def in_cpp(text: str) -> str:
    return text
