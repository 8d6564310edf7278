"""Runs the Python examples of the manual. A `text` block right after an example is what it prints.

`python -m tests.docs.pages` writes those blocks again, and the tables that follow from the calls' descriptions.
"""

import contextlib
import io
import re
import tempfile
from pathlib import Path

from tests.docs.calls import TABLES

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "course").rglob("*.md"))]
EXAMPLE = re.compile(r"(```python\n((?:(?!```).)*)```\n)(\n```text\n(?:(?!```).)*```\n)?", re.DOTALL)
TABLE = re.compile(r"(<!-- generated: (.*) -->\n)(?:\|.*\n)*")


def with_fresh_outputs(page):
    """The page's text, after running its examples in order, in one namespace and a scratch folder."""
    namespace = {"__name__": "example"}

    def run(example):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(example[2], page.name, "exec"), namespace)
        return example[1] + (f"\n```text\n{printed.getvalue()}```\n" if example[3] else "")

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        text = EXAMPLE.sub(run, page.read_text(encoding="utf-8"))
    return TABLE.sub(lambda it: it[1] + TABLES[it[2]](), text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_fresh_outputs(page), encoding="utf-8")
