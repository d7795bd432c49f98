"""Input that is meant to hurt, for our own parsers."""
