"""03 · Scenarios 2 and 3."""
