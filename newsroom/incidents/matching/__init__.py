"""Which posts are copies of each other. Nothing here imports Django."""
