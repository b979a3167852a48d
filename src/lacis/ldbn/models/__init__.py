"""Models of a species' next state, one to a file."""
