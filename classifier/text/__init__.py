"""Normalising, tokens and the query language."""
