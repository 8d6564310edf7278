"""05 · Pipes and flags."""
