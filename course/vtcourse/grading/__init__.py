"""The sorts of exercise. Each lesson's `exercises.py` is written with these names."""

from vtcourse.grading.base import Edit, Exercise, Failure, Wrong
from vtcourse.grading.functions import Function
from vtcourse.grading.kernels import KernelExercise
from vtcourse.grading.launches import Launch, Output, Workspace, edge_cases, random_array
from vtcourse.grading.values import Design, Predict

__all__ = [
    "Design",
    "Edit",
    "Exercise",
    "Failure",
    "Function",
    "KernelExercise",
    "Launch",
    "Output",
    "Predict",
    "Workspace",
    "Wrong",
    "edge_cases",
    "random_array",
]
