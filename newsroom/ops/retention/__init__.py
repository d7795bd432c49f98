"""Removing what would otherwise grow for ever."""
