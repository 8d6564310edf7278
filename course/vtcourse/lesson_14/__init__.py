"""14 · Onto hardware."""
