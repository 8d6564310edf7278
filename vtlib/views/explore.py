"""The lessons' explorers, by name. Each is written beside its lesson, so importing this loads the course."""

from vtcourse.explore import *  # noqa: F403
