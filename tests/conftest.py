from typing import NamedTuple

import pytest

from vtlib.tools.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def vtlib_command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        return Outcome(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def refusal(vtlib_command):
    """The one line that bad input gets."""

    def run(*arguments):
        status, out, err = vtlib_command(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err

    return run
