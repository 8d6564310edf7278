"""Just enough of C++'s syntax to find brackets and lists, in text that has no comments or strings."""

import re

_NOT_CODE = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'"""
)
_CLOSING = {"(": ")", "{": "}", "[": "]", "<": ">"}


def code_only(text: str) -> str:
    """The text with its comments and literals blanked. Everything else keeps its place."""
    return _NOT_CODE.sub(lambda it: re.sub(r"[^\n]", " ", it[0]), text)


def closing(code: str, start: int) -> int:
    """Where the bracket at `start` closes; or the end of the code, if it never does."""
    depth = 0
    for it in re.compile(f"[{re.escape(code[start] + _CLOSING[code[start]])}]").finditer(code, start):
        depth += 1 if it[0] == code[start] else -1
        if not depth:
            return it.start()
    return len(code)


def items(code: str) -> list[str]:
    """A list, split at the commas that no bracket holds. A `<` is a bracket if it follows a name closely."""
    parts, start, depth, angles = [], 0, 0, 0
    for it in re.finditer(r"->|<<|(?<=\w)<|[>()\[\]{},]", code):
        depth += (it[0] in "([{") - (it[0] in ")]}")
        if not depth:
            angles = max(0, angles + (it[0] == "<") - (it[0] == ">"))
        if it[0] == "," and not depth and not angles:
            parts.append(code[start : it.start()])
            start = it.end()
    return [" ".join(it.split()) for it in [*parts, code[start:]] if it.strip()]
