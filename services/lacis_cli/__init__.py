"""The `lacis` command."""
