"""The checks. Each reads the trace and adds to a Report; none changes a value or a time."""
