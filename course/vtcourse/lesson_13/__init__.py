"""13 · Bug clinic."""
