"""09 · Performance."""
