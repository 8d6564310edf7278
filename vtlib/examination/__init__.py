"""Finds the shape that breaks an operator: which shapes to try, what one case comes to, and the report."""
