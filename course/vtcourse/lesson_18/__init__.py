"""Ascend C."""
