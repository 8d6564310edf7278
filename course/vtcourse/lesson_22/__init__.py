"""22 · The Matmul object."""
