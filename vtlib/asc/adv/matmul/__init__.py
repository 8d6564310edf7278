"""The Matmul object: what a kernel calls, the requests that carry that to the Cube core, and the Cube's loop."""
