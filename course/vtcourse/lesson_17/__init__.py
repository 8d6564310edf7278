"""17 · Cores together."""
