"""The pages of incidents, their map, and the checking of posts."""
