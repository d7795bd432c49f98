"""The gazetteer with whatever files the desk has loaded."""

from datetime import datetime
from functools import lru_cache

from django.db import connection

from classifier.signals.places.gazetteer import Gazetteer, packaged_gazetteer
from classifier.signals.places.place import Site
from newsroom.places.models import FileKind, PlaceFile


def current_gazetteer() -> Gazetteer:
    """One small query; it is built again only after a file has been loaded or removed."""
    return _gazetteer_at(frozenset(PlaceFile.objects.values_list("kind", "loaded_at")))


def gazetteer_for_files() -> Gazetteer:
    """For commands that run without setting up the database."""
    if PlaceFile._meta.db_table not in connection.introspection.table_names():
        return packaged_gazetteer()
    return current_gazetteer()


@lru_cache(maxsize=1)
def _gazetteer_at(loads: frozenset[tuple[str, datetime]]) -> Gazetteer:
    if not loads:
        return packaged_gazetteer()
    packaged_gazetteer.cache_clear()  # or a worker would hold both
    sites = {file.kind: [Site(*row) for row in file.sites] for file in PlaceFile.objects.all()}
    return Gazetteer(sites.get(FileKind.MUNICIPALITIES, []), sites.get(FileKind.STATIONS, []))
