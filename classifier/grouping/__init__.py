"""Which posts tell of the same incident."""
