"""20 · Tuning."""
