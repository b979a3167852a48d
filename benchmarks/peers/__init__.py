"""The methods that are compared, and the means to run each in its own environment."""
