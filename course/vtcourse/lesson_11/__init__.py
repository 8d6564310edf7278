"""11 · The greedy search."""
