"""A row of the published files of municipalities and of stations."""

from typing import NamedTuple

from classifier.signals.places.place import Point


class Site(NamedTuple):
    name: str
    within: str  # a municipality's prefecture, or a station's operator/line
    lat: float
    lon: float

    @property
    def point(self) -> Point:
        return self.lat, self.lon
