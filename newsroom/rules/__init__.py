"""The desk's keyword queries, phrases and incident words."""
