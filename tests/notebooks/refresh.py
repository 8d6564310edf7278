"""Runs lessons and stores their outputs: `python -m tests.notebooks.refresh [NN ...]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from tests.notebooks.lessons import LESSONS, copy_lessons, lesson
from vtcourse.jupyter import drop_widgets

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as scratch:
        copy_lessons(scratch)
        NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=120,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": scratch}},
        ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {key: value for key, value in cell.metadata.items() if key in ("tags", "jupyter")}
    drop_widgets(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in [lesson(number) for number in sys.argv[1:]] or LESSONS:
        refresh(path)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
