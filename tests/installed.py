"""Tries vtlib as a user gets it: installed in a new environment, far from this checkout.

    python tests/installed.py wheel    # from a wheel built here (needs `build`)
    python tests/installed.py git      # from this repository's last commit, by URL

Lesson numbers after that limit the run to those lessons.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SCRIPT = Path(__file__).resolve()
CHECKOUT = SCRIPT.parents[1]


def install_and_try(source, lessons, scratch):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    scripts = scratch / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(*command):
        subprocess.run(list(map(str, command)), cwd=scratch, env=environment, check=True)

    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", scratch, CHECKOUT)  # by way of the sdist
        (package,) = scratch.glob("*.whl")
    else:
        package = f"git+{CHECKOUT.as_uri()}"
    venv.create(scratch / "env", with_pip=True)
    run(scripts / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", package)
    for command in (["sample", "3"], ["init", "my 课程"], ["doctor"]):
        run(scripts / "vtlib", *command)
    run(scripts / "python", "-I", SCRIPT, "inside", *lessons)
    run(scripts / "vtlib", "progress", "my 课程")


def solve_the_copies(lessons):
    """Runs in the new environment: each lesson of the learner's folder, with our solutions pasted in."""
    from vtcourse import catalog, progress

    assert catalog.ROOT.is_relative_to(Path(sys.prefix).resolve()), catalog.ROOT
    solve = runpy.run_path(str(SCRIPT.parent / "course/solving.py"))["solve"]
    folder = Path("my 课程")
    assert len(catalog.lessons()) == len(list(CHECKOUT.glob("notebooks/*.ipynb")))
    for number in lessons or catalog.lessons():
        verdicts = solve(number, folder)
        assert verdicts, f"lesson {number} has no exercise"
        for name, verdict in verdicts.items():
            assert f"{name}: passed" in verdict, verdict
            assert progress.read(folder)[name].passed
        print(f"lesson {number:02}: {len(verdicts)} exercises passed", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", choices=["wheel", "git", "inside"], metavar="wheel|git")
    parser.add_argument("lessons", nargs="*", type=int)
    options = parser.parse_args()
    if options.source == "inside":
        solve_the_copies(options.lessons)
    else:
        with tempfile.TemporaryDirectory() as folder:
            install_and_try(options.source, options.lessons, Path(folder))
