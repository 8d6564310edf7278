"""The exercises, a file a lesson: solutions, hints, cases and known wrong answers.

Each file lists its exercises in `EXERCISES`. Their starters are in the notebooks.
"""
