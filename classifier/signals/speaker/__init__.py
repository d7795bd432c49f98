"""Who is speaking in a post."""
