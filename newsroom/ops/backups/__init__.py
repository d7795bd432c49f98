"""One file that holds a whole desk, and that either database of any later release can take."""
