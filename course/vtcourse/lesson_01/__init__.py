"""01 · DataBlocks."""
