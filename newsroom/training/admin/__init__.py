"""The admin's pages: runs and their comparisons, the threshold and the schedule."""

from newsroom.training.admin import runs, settings  # noqa: F401 - registers them
