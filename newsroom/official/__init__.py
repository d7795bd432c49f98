"""The Japan Meteorological Agency's bulletins, and how far ahead of the news the desk was."""
