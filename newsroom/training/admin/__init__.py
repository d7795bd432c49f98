"""The admin's pages: runs and their comparisons, the threshold and the schedule."""

from newsroom.training.admin import runs, schedule, threshold  # noqa: F401 - they register
