"""Running a desk: its processes, health, backups and retention."""
