"""The `vtlib` command, export and verify."""
