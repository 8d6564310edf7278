"""15 · Masks and repeats."""
