"""07 · Queues."""
