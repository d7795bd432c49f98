"""A set of prefectures as one integer, which any database can store, index and intersect."""

from collections.abc import Iterable, Sequence

from classifier.signals.places.prefectures import PREFECTURES

_BITS = {name: 1 << number for number, name in enumerate(PREFECTURES)}


def area_of(prefectures: Iterable[str]) -> int:
    return sum({_BITS.get(name, 0) for name in prefectures})


def prefectures_in(area: int) -> list[str]:
    return [name for name, bit in _BITS.items() if area & bit]


def region_name(prefectures: Sequence[str]) -> str:
    return "・".join(prefectures[:3]) + "ほか" * (len(prefectures) > 3)
