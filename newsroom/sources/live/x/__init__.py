"""X, which is paid by the post."""
