"""Everything that knows how jobs are kept in Redis."""
