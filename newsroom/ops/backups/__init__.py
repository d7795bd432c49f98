"""Backups: one file with a whole desk, restorable to either database by any later release."""
