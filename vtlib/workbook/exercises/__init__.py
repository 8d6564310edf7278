"""The sorts of exercise. The files of `course/exercises/` are written with these names."""

from vtlib.workbook.exercises.base import Edit, Exercise, Failure, Wrong
from vtlib.workbook.exercises.functions import Function
from vtlib.workbook.exercises.kernels import KernelExercise
from vtlib.workbook.exercises.launches import Launch, Output, edge_cases, random_array
from vtlib.workbook.exercises.values import Design, Predict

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
