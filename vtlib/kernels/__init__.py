"""Reference kernels, written to be read. Each has a launcher, which is the host's side."""

from vtlib.doorway import lazily

__getattr__ = lazily(__name__)
