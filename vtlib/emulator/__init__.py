"""Runs instructions on memories and pipes into one trace; the checks and the timing read that trace."""
