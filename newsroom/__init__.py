"""The Django project: one app per job."""
