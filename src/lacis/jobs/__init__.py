"""Jobs as plans of independent units, and the in-process runner."""
