"""06 · Double buffering."""
