"""Users, their roles and the first-run set-up."""
