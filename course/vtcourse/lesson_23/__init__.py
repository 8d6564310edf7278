"""23 · Your own operator."""
