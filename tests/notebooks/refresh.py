"""Runs lessons and stores their outputs: `python -m tests.notebooks.refresh [NN ...] [--lang en|zh]`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from tests.notebooks.lessons import LESSONS, ROOT, copy_lessons, in_chinese, lesson
from tests.translations.catalogues import of_page
from vtcourse.jupyter import drop_widgets

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as scratch:
        copy_lessons(scratch, like=path)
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
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN")
    parser.add_argument("--lang", choices=["en", "zh"], help="only this edition")
    options = parser.parse_args()
    for path in [lesson(number) for number in options.lessons] or LESSONS:
        if options.lang != "zh":
            refresh(path)
        if options.lang != "en" and in_chinese(path).exists():
            of_page(path).build()
            refresh(in_chinese(path))


if __name__ == "__main__":
    main()
