"""The vector calls: a table of rows, and the forms that lay out their operands."""
