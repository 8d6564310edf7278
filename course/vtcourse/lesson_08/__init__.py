"""08 · A real operator."""
