import re
from urllib.parse import unquote

import pytest

import vtlib
from tests.docs.pages import PAGES, ROOT, with_fresh_outputs
from vtcourse import catalog
from vtlib import asc
from vtlib.emulator.findings import SEVERITIES

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def reference(name):
    return (ROOT / "course" / "reference" / f"{name}.md").read_text(encoding="utf-8")


@each_page
def test_examples_run_and_print_what_the_page_says(page):
    assert with_fresh_outputs(page) == page.read_text(encoding="utf-8"), "run python -m tests.docs.pages"


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / unquote(target)).exists()] == []


@pytest.mark.parametrize("kind", SEVERITIES)
def test_each_finding_has_an_example_that_gets_it(kind):
    section = reference("findings").partition(f"\n### {kind}\n")[2].partition("\n#")[0]
    assert re.search(rf"^```text\n{kind}[: ]", section, re.MULTILINE)


def test_every_public_name_is_in_the_manual():
    assert [name for name in vtlib.__all__ if not re.search(rf"\b{name}\b", reference("api"))] == []
    assert [name for name in asc.__all__ if not re.search(rf"\b{name}\b", reference("language"))] == []


def test_the_readme_counts_the_lessons_and_exercises():
    counts = (
        f"{len(catalog.lessons())} lessons with sliders, and {len(catalog.exercises())} checked exercises"
    )
    assert counts in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", vars(vtlib.chip().cube_rates))
def test_the_cube_page_has_todays_constants(name):
    first, second = (getattr(vtlib.chip(it).cube_rates, name) for it in ("910B1", "950PR"))
    assert re.search(
        rf"`{name}`.*\| {first.value:g} \| {second.value:g} \| {first.basis}", reference("cube-model")
    )


def test_github_runs_the_readmes_test_command():
    (command,) = re.findall(r"(?m)^python3 .*pytest.*$", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert f"run: {command}\n" in (ROOT / ".github/workflows/test.yml").read_text(encoding="utf-8")
