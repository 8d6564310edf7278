"""12 · A pipelined matmul."""
