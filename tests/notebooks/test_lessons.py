"""What every stored lesson must be. `pytest --nbval` then checks that its outputs are still true."""

import ast
import re
import symtable
from urllib.parse import unquote

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from tests.notebooks.lessons import CHINESE_LESSONS, LESSONS
from vtcourse.jupyter import WIDGET_VIEW

REFRESH = "run python -m tests.notebooks.refresh"
pytestmark = pytest.mark.parametrize(
    "path", LESSONS + CHINESE_LESSONS, ids=lambda path: "zh-" * (path in CHINESE_LESSONS) + path.stem
)


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    if path.suffix == ".ipynb":
        return "\n\n".join(cell.source for cell in cells(path, "markdown"))
    return path.read_text(encoding="utf-8")


def anchors(path):
    """Of each heading: JupyterLab's anchor, and GitHub's."""
    headings = [heading.replace("`", "") for heading in re.findall(r"^#+ (.+)$", prose(path), re.MULTILINE)]
    lab = {heading.replace(" ", "-") for heading in headings}
    return lab | {re.sub(r"[^\w-]", "", anchor.lower()) for anchor in lab}


def test_outputs_are_stored_from_one_run_top_to_bottom(path):
    # nbval compares nothing in a cell without an execution count.
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1)), REFRESH
    outputs = [output for cell in code for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs), REFRESH
    assert not [output for output in outputs if output.output_type == "error"]
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_no_cell_is_hidden_from_nbval(path):
    for cell in cells(path, "code"):
        assert "nbval" not in f"{cell.source} {cell.metadata}".lower()


def test_pictures_show_before_it_is_run(path):
    assert "widgets" not in nbformat.read(path, as_version=4).metadata, REFRESH
    for output in (output for cell in cells(path, "code") for output in cell.outputs):
        assert WIDGET_VIEW not in output.get("data", {}), REFRESH
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]


def test_is_under_500_kb(path):
    assert path.stat().st_size < 500_000


def test_outputs_name_no_folder_of_the_machine_that_ran_it(path):
    for output in (output for cell in cells(path, "code") for output in cell.outputs):
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
        assert not re.search(r"(?<![\w.])/(tmp|home|root|Users|work|var)/|\b[A-Z]:\\", text)


def test_links_lead_somewhere(path):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", prose(path), flags=re.DOTALL)
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = unquote(link).partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_a_cell_can_be_run_again_after_those_below_it(path):
    """A name that one cell takes from another must not be given a new meaning further down."""
    bound, borrowed, spoilt = set(), set(), set()
    for cell in cells(path, "code"):
        if not cell.source.startswith("%%"):
            reads, writes = globals_of(TransformerManager().transform_cell(cell.source))
            spoilt |= writes & borrowed
            borrowed |= reads & bound
            bound |= writes
    assert not spoilt


def globals_of(source):
    """The names that a cell reads before it binds them, and those that it binds."""
    reads, writes = set(), set()
    for statement in ast.parse(source).body:
        names = symtable.symtable(ast.unparse(statement), "cell", "exec")
        own = {it.get_name() for it in names.get_symbols() if it.is_assigned()}
        looping = {it.target for it in ast.walk(statement) if isinstance(it, ast.comprehension)}
        inner = {it.id for target in looping for it in ast.walk(target) if isinstance(it, ast.Name)}
        used = {it.get_name() for it in names.get_symbols() if it.is_referenced()}
        for scope in names.get_children():
            used |= {it.get_name() for it in scope.get_symbols() if it.is_global()}
        reads |= used - writes - inner - (own if isinstance(statement, ast.For | ast.With) else set())
        writes |= own - inner
    return reads, writes


def test_has_the_shape_of_a_lesson(path):
    text = prose(path)
    assert text.startswith(f"# {path.name[:2]} · ")
    english = ("You will be able to", "minutes", "## Remember", "## Stretch")
    for part in english if path in LESSONS else ("学完你将能够", "分钟", "## 要点", "## 拓展"):
        assert part in text
    for following in [it for it in LESSONS if it.name > path.name][:1]:
        assert f"{following.name})" in text
