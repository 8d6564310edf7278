"""The vector unit: a table of its instructions, the lanes that they touch, their values and their cost."""
