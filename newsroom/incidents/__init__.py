"""Leads grouped into incidents, and what editors decide about them."""
