"""The English that the library and the course show at run time, found in their source."""

import ast
from collections import defaultdict

from tests.notebooks.lessons import ROOT
from vtcourse import catalog

LIBRARY, COURSE = ROOT / "vtlib", ROOT / "course" / "vtcourse"
TEXT_ARGUMENTS = {"Message": [0], "tr": [0], "N_": [0], "trn": [0, 1], "complain": [1], "fault": [1]}
TEXT_ARGUMENTS["said"] = [0]  # a method of the C++ server


def messages():
    """For each catalogue's path, its texts with a note on each. A text that is shared is in the first alone."""
    found, seen = defaultdict(dict), set()
    exercises = defaultdict(list)
    for lesson, exercise in catalog.exercises():
        exercises[COURSE / f"lesson_{lesson:02}" / "exercises.py"].append(exercise)
    course = sorted(
        COURSE.rglob("*.py"), key=lambda path: (_catalogue_of(path).stem.startswith("lesson"), path)
    )
    for path in (*sorted(LIBRARY.rglob("*.py")), *course):
        of_exercises = ((text, it.name) for it in exercises[path] for text in it.texts())
        for text, note in (*_texts_in(path), *of_exercises):
            if text and text not in seen:
                seen.add(text)
                found[_catalogue_of(path)][text] = note
    return found


def _catalogue_of(path):
    if path.is_relative_to(COURSE):
        part = path.relative_to(COURSE).parts[0]
        return COURSE / "zh" / f"{part if part.startswith(('lesson_', 'grading')) else 'course'}.po"
    part = path.relative_to(LIBRARY).parts[0]
    name = path.stem if part == "messages" else "vtlib" if part.endswith(".py") else part
    return LIBRARY / "messages" / "zh" / f"{name}.po"


def _texts_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in sorted(
        ast.walk(tree), key=lambda it: (getattr(it, "lineno", 0), getattr(it, "col_offset", 0))
    ):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self"), name), arguments) if (
                name in TEXT_ARGUMENTS
            ):
                for argument in (arguments[place] for place in TEXT_ARGUMENTS[name]):
                    assert not isinstance(argument, ast.JoinedStr), f"{path}:{node.lineno}: an f-string"
                    choices = (
                        [argument.body, argument.orelse] if isinstance(argument, ast.IfExp) else [argument]
                    )
                    yield from ((it.value, path.stem) for it in choices if isinstance(it, ast.Constant))
            case ast.FunctionDef(
                name,
                ast.arguments(args=[ast.arg(_, ast.Attribute(attr="Namespace") | ast.Name("Namespace"))]),
            ):
                if not name.startswith("_"):  # a command, whose docstring is its help
                    yield ast.get_docstring(node), f"vtlib {name}"
