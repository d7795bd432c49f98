"""JMA's area codes and coasts, as the prefectures and municipalities that posts name."""

import re
from functools import cache

from classifier.signals.places import packaged
from classifier.signals.places.municipalities import DISTRICT
from classifier.signals.places.prefectures import PREFECTURES

_PREFECTURE_BY_CODE = {f"{number:02}": name for number, name in enumerate(PREFECTURES, 1)}
# The tsunami forecast regions whose name does not begin with their prefecture.
_COASTS = {
    "オホーツク海沿岸": "北海道",
    "陸奥湾": "青森県",
    "東京湾内湾": "千葉県 東京都 神奈川県",
    "相模湾・三浦半島": "神奈川県",
    "佐渡": "新潟県",
    "伊勢・三河湾": "愛知県 三重県",
    "淡路島南部": "兵庫県",
    "隠岐": "島根県",
    "有明・八代海": "福岡県 佐賀県 長崎県 熊本県",
    "壱岐・対馬": "長崎県",
    "種子島・屋久島地方": "鹿児島県",
    "奄美群島・トカラ列島": "鹿児島県",
    "奄美諸島・トカラ列島": "鹿児島県",  # its former name
    "沖縄本島地方": "沖縄県",
    "大東島地方": "沖縄県",
    "宮古島・八重山地方": "沖縄県",
}
# By municipality, or their frequent advisories would show on every incident in Tokyo.
_TOKYO_ISLANDS = {
    "伊豆諸島": "大島町 利島村 新島村 神津島村 三宅村 御蔵島村 八丈町 青ヶ島村",
    "小笠原諸島": "小笠原村",
}


def prefecture_of(code: str) -> str:
    """Not for the three-digit codes of quake and tsunami regions. Empty if there is none."""
    return _PREFECTURE_BY_CODE.get(code[:2], "")


def municipality_of(code: str, name: str) -> str:
    """By its code, since JMA writes 仙台青葉区 and 福島伊達市. Empty if the area is a region."""
    if len(code) != 7:
        return ""
    if known := municipalities().get(code[:5]):
        return known[1]
    # The postal data has no code for a city with wards, which JMA may divide: 仙台市東部.
    city = re.match(".+?市", name)
    return city[0] if city else name


def places_on_coast(name: str) -> list[tuple[str, str]]:
    """Each prefecture, with a municipality or "". A coast that we do not know has neither."""
    if name in _TOKYO_ISLANDS:
        return [("東京都", town) for town in _TOKYO_ISLANDS[name].split()]
    prefectures = _COASTS.get(name, "").split() or list(filter(name.startswith, PREFECTURES))
    return [(prefecture, "") for prefecture in prefectures or [""]]


@cache
def municipalities() -> dict[str, tuple[str, str]]:
    """The prefecture and name of each municipality and ward, by its five-digit code."""
    codes = packaged.municipality_codes()
    return {code: (prefecture_of(code), DISTRICT.sub("", name)) for code, name in codes}
