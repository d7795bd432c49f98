"""One spelling for names that people write in several: 市ヶ谷 and 市ケ谷, 龍 and 竜."""

import unicodedata

_VARIANTS = {"ヶ": "ケ", "ヵ": "ケ", "龍": "竜", "﨑": "崎", "竈": "釜", "檜": "桧", "澤": "沢"}


def spelling(name: str) -> str:
    """A listed name, as `respell` leaves it in a normalised post."""
    return respell(unicodedata.normalize("NFKC", name).lower())


def respell(normalised: str) -> str:
    """The length stays, so offsets still hold."""
    for variant, usual in _VARIANTS.items():  # many times faster than `translate`
        normalised = normalised.replace(variant, usual)
    return normalised
