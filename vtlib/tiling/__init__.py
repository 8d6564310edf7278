"""Pure arithmetic: vector plans, UB layout, the ideal pipeline, Cube limits and cost, and the searches."""
