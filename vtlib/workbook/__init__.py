"""Grading, progress, and a learner's copy of the lessons."""

from vtlib.workbook.grading import Verdict, check, hint, solution

__all__ = ["Verdict", "check", "hint", "solution"]
