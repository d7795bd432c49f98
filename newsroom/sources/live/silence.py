from newsroom.sources.models import Source


def silent_sources() -> list[Source]:
    """Those that are switched on but not delivering. One query over a handful of rows."""
    sources = Source.objects.filter(enabled=True).defer("token", "cursor")
    return [source for source in sources if source.is_silent]
