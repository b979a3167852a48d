"""Labelled dynamic Bayesian networks (Auclair, Peyrard and Sabbadin)."""
