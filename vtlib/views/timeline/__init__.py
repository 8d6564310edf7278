"""A run's timeline: the scene that its picture and its widget both draw, and that widget."""
