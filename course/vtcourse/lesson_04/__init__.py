"""04 · UB addresses."""
