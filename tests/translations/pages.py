"""A Chinese lesson or page is its English one, with each paragraph and comment put through `translate`.

`translate(text, note)` returns the Chinese.
Of code, only the words that it prints change, and it keeps its line numbers.
"""

import ast
import hashlib
import io
import os
import re
import tokenize

import nbformat

from tests.notebooks.lessons import LESSONS, ROOT, in_chinese

PAGES = [ROOT / "course" / f"{name}.md" for name in ("syllabus", "cheat-sheet", "workshop", "glossary")]
ORIGINALS = [*LESSONS, *PAGES]
INTRODUCTION = ROOT / "course" / "zh" / "README.md"
SET_LANGUAGE = 'vtlib.set_language("zh")'
_FENCE = re.compile(r"^(```\w*\n.*?^```)$", re.MULTILINE | re.DOTALL)
_WORD = re.compile(r"[A-Za-z]{2}")


def catalogue_of(original):
    return ROOT / "course" / "vtcourse" / "zh" / "pages" / f"{original.stem}.po"


def texts_of(original):
    """Each text with a note on it, in the order of reading."""
    found = {}
    translated(original, lambda text, note: found.setdefault(text, note) and text)
    return found


def translated(original, translate):
    """The text of a page, or a notebook with no outputs."""
    if original.suffix == ".md":
        return _relinked(_markdown(original.read_text(encoding="utf-8"), translate), original)
    notebook = nbformat.read(original, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _relinked(_markdown(cell.source, translate), original)
        else:
            in_language = _cpp if cell.source.startswith("%%ascendc") else _python
            cell.update(source=in_language(cell.source, translate), outputs=[], execution_count=None)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    imports = [it for it in ast.parse(first.source).body if isinstance(it, ast.Import | ast.ImportFrom)]
    lines = first.source.split("\n")
    lines.insert(imports[-1].end_lineno, f"\n{SET_LANGUAGE}")
    first.source = "\n".join(lines)
    return notebook


def introduction_mark():
    """The introduction is written freely. Its last line records which opening of the README it agrees with."""
    opening = (ROOT / "README.md").read_text(encoding="utf-8").partition("\n## ")[0]
    return f"<!-- README.md {hashlib.sha256(opening.encode()).hexdigest()[:8]} -->"


def _markdown(text, translate):
    def paragraph(found):
        return translate(found[0], "paragraph") if _WORD.search(found[0]) else found[0]

    parts = _FENCE.split(text)
    for index, part in enumerate(parts):
        head, _, rest = part.partition("\n")
        if index % 2 == 0:
            parts[index] = re.sub(r".+(\n.+)*", paragraph, part)
        elif in_language := {"```python": _python, "```cpp": _cpp}.get(head):
            parts[index] = f"{head}\n{in_language(rest.removesuffix('```'), translate)}```"
        elif index == 1 or parts[index - 1].strip():  # or else it is what the example above prints
            parts[index] = translate(part, "block")
    return "".join(parts)


def _cpp(source, translate):
    def comment(found):
        return f"// {translate(found[1], 'comment')}" if _WORD.search(found[1] or "") else found[0]

    return re.sub(r'"(?:\\.|[^"\\\n])*"|// (.+)', comment, source)


def _python(source, translate):
    """Comments, docstrings and the words that `print` is given."""
    lines = source.split("\n")
    tree = _parsed(source)
    for text in sorted(printed_texts(tree), key=lambda it: (it.lineno, -it.col_offset)):
        line = lines[text.lineno - 1].encode()
        literal = line[text.col_offset : text.end_col_offset].decode()
        words = literal.removeprefix("f")[1:-1]
        if re.search("[a-z]{2}", re.sub(r"\{[^{}]*\}|\\n|µs|\bus\b", "", words)):
            said = literal.replace(words, translate(words, "printed"))
            lines[text.lineno - 1] = (
                line[: text.col_offset].decode() + said + line[text.end_col_offset :].decode()
            )
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = {it.start[0]: it for it in tokens if it.type == tokenize.COMMENT}
    docstrings = _docstring_lines(tree)
    for number, line in enumerate(lines, 1):
        if (comment := comments.get(number)) and _WORD.search(text := comment.string.lstrip("# ")):
            lines[number - 1] = line.removesuffix(text) + translate(text, "comment")
        elif number in docstrings and _WORD.search(text := line.strip().strip('"')):
            lines[number - 1] = line.replace(text, translate(text, "docstring"))
    return "\n".join(lines)


def printed_texts(tree):
    """The strings and f-strings that stand directly in a call of `print`."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("print"), arguments):
                for argument in arguments:
                    match argument:
                        case ast.JoinedStr() | ast.Constant(str()):
                            yield argument


def _parsed(source):
    try:
        return ast.parse(re.sub(r"(?m)^[%!].*", "", source))
    except SyntaxError:  # a fragment, in a page
        return ast.parse("")


def _docstring_lines(tree):
    lines = set()
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str())):
                lines.update(range(node.lineno, node.end_lineno + 1))
    return lines


def _relinked(markdown, original):
    """Links lead from the Chinese folder, and to a Chinese page where there is one."""

    def relink(link):
        target = (original.parent / link[1]).resolve()
        if target in ORIGINALS and catalogue_of(target).exists():
            target = in_chinese(target)
        return os.path.relpath(target, in_chinese(original).parent).replace(os.sep, "/")

    return re.sub(r"(?<=\]\()(?!https?:)([\w./-]+\.\w+)(?=[)#])", relink, markdown)
