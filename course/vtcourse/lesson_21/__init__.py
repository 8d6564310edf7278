"""21 · Library calls."""
