"""Reference kernels, written to be read. Each has a launcher, which is the host's side."""
