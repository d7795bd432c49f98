"""Retraining on the desk's verdicts, and choosing which posts to ask verdicts on."""
