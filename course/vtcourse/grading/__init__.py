"""The sorts of exercise. The files of `course/exercises/` are written with these names."""

from vtcourse.grading.base import Edit, Exercise, Failure, Wrong
from vtcourse.grading.functions import Function
from vtcourse.grading.kernels import KernelExercise
from vtcourse.grading.launches import Launch, Output, edge_cases, random_array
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
    "Wrong",
    "edge_cases",
    "random_array",
]
