"""Reading X, which charges by the post."""
