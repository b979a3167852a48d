"""From the files and objects that users have to a `Graph` or a `Survey`."""
