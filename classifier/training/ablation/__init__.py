"""Every row of both papers' tables, trained and measured on any labelled data."""
