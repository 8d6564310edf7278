"""A run's timeline: a scene, the plot of its window, and the widget that shows that plot live."""
