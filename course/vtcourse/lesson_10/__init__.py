"""10 · The Cube's memories."""
