"""How the desk, its model and its queries are doing."""
