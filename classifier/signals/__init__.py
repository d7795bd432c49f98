"""Clues that a post is not about a real event: titles, idioms and suppositions."""
