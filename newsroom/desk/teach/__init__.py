"""The page of the teach queue."""
