"""02 · Scenarios 0 and 1."""
