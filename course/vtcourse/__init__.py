"""All the code that exists for the lessons: each lesson's own, the grader, and a learner's folder."""

from pathlib import Path

from vtcourse.cube_tables import compare_cube, published_tilings
from vtcourse.grading.verbs import Verdict, check, hint, solution
from vtcourse.reports import my_progress
from vtlib.messages.catalogues import add_catalogues

__all__ = ["Verdict", "check", "compare_cube", "hint", "my_progress", "published_tilings", "solution"]

add_catalogues(Path(__file__).parent)
