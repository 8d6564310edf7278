"""Works through a lesson in a real kernel, with each solution pasted over its starter."""

import ast
import re

import nbformat
from nbclient import NotebookClient

import vtlib
from vtcourse import catalog
from vtcourse.grading.starters import find_starter


def solve(number, folder, *, explorers=True):
    """The text of each exercise's verdict, by name. `folder` is a learner's copy of the lessons."""
    path = folder / catalog.lessons()[number].name
    notebook = nbformat.read(path, as_version=4)
    if not explorers:
        notebook.cells = [
            cell for cell in notebook.cells if not re.fullmatch(r"explore\.\w+\(\)", cell.source)
        ]
    pasted = {}
    for lesson, exercise in catalog.exercises():
        if lesson == number and (starter := find_starter(path, exercise.name)):
            cell = next(cell for cell in notebook.cells if cell.source == starter.cell)
            if starter.cpp_cells:
                answers = re.split(r"(?m)^(?=%%ascendc)", vtlib.solution(exercise.name))[1:]
                for text, answer in zip(starter.cpp_cells, answers, strict=True):
                    next(it for it in notebook.cells if it.source == text).source = answer
            else:
                cell.source = f"{vtlib.solution(exercise.name)}\n{ast.unparse(starter.check)}"
            pasted[exercise.name] = cell
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    return {name: shown(cell) for name, cell in pasted.items()}


def shown(cell):
    return "".join("".join(output.get("data", {}).get("text/plain", "")) for output in cell["outputs"])
