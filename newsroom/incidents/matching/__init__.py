"""Which posts tell of the same incident. Nothing here imports Django."""
