"""The login backend."""

from django.contrib.auth.backends import ModelBackend


class Backend(ModelBackend):
    """Every stored session names this class by its path, so moving it would log everyone out."""
