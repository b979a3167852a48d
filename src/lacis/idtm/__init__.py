"""The ideal-type model (Daudin): each node mixes Q ideal types, and `P = Z A Z'`."""
