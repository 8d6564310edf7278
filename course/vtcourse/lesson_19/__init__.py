"""An operator project."""
