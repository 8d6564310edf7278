"""Demonstration kernels that several lessons share."""
