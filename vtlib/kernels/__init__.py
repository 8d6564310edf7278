"""Reference kernels, written to be read. Each has a launcher that unpacks a tiling into plain ints."""

from vtlib.doorway import lazily

__getattr__ = lazily(__name__)
