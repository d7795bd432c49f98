"""The networks, one to a file."""
