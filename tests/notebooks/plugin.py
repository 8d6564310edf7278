"""A pytest plugin: nbval runs lessons in a scratch copy, so that they leave nothing in `notebooks/`."""

from tempfile import TemporaryDirectory

import pytest

from tests.notebooks.lessons import copy_lessons

MOVED = pytest.StashKey[bool]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    yield  # nbval starts a notebook's kernel here
    notebook = item.parent
    if item.path.suffix == ".ipynb" and MOVED not in notebook.stash:
        notebook.stash[MOVED] = True
        scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(scratch.cleanup)
        copy_lessons(scratch.name, like=item.path)
        notebook.kernel.kc.execute(f"__import__('os').chdir({scratch.name!r})", silent=True)
