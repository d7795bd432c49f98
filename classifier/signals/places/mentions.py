"""Finds the names in a post that mean places, rather than people or things."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import islice

from classifier.signals.places.gazetteer import ROUTE_LISTS, Gazetteer, PlaceCandidate, Prominence
from classifier.signals.places.place import Place, PlaceKind, distance_km
from classifier.signals.starter_lists import read_list
from classifier.text.spelling import respell, spelling
from classifier.text.tokens import tag, tokenise

MAX_CANDIDATES = 1_000  # each may cost a call of the tokeniser
MAX_MENTIONS = 40  # disambiguation compares each with every other
NEXT_DOOR_KM, OVER_THE_BORDER_KM = 30, 12
_ADDRESS_KINDS = (PlaceKind.PREFECTURE, PlaceKind.MUNICIPALITY)
CONTEXT = 8  # characters on each side that the tokeniser is shown

# 4号線 is a national road unless it is said to be another kind.
_NUMBERED_ROAD = re.compile(r"国道 ?(\d{1,3})(?!\d)(?:号線?)?|(?<![\d道高速鉄状トロ])(\d{1,3})号線")
_NOT_A_PLACE = re.compile(
    r"さん(?!の方|ぽ)|さま|様(?!子)|氏|君|くん|ちゃん|たん|殿|先生|先輩|選手|投手|監督|[社部課係店校]長|議員|"
    r"大臣|首相|総理|知事|教授|アナ|容疑者|被告|記者|家(?![屋族具])|一家|夫妻|"
    r"電力|ガス|銀行|新聞|テレビ|放送|製作所|製鉄|自動車|建設|商事|百貨店|"
    r"弁|産(?!業道)|名物|土産|みやげ|出身|生まれ|育ち|代表|戦|牛|犬|焼き?(?![けか])|ラーメン|時代|"
    r"[都道府県市区]?民(?!家)|人(?!身)|っ子|五輪|オリンピック"
)
_STILL_A_PLACE = re.compile(
    r"さん|民(?:です|だ|や|なの|なん|の私|病院|会館|ホール|体育館|センター)"
)
# With these a short name is half of another word: 大津波, 行方不明, 伊勢湾, 淡路大震災.
# 大分 without a particle is the adverb だいぶ.
_COMPOUND = re.compile(
    r"(?<=津)波|不明|[川湾線]|半島|大?震災|(?<=大分)(?![のではもにへかと市県、・ ]|$)"
)
_FACILITY = (
    r"大橋|公園|病院|[支本]?店|空?港|工場|[小中]学校|高校|大学|市場|団地|バイパス|トンネル|海岸|"
    r"温泉|会館|球場|湖|勤務|郵便局|ふ頭|埠頭|漁港|[川海山]沿い"
)
_INCIDENT = r"火事|火災|事故|停電|断水|地震|余震|揺れ|震度|冠水|浸水|氾濫|渋滞|被害|津波|大雨|大雪"
_AROUND = r"の(?:へん|辺り?|あたり|手前)|らへん"
_LOCATIVE = re.compile(
    rf"{_AROUND}|のほう|のとこ|の(?:者|山あい|山間|沿岸|海側|中心|市街)|沿岸|内陸|島(?![一-鿿])|"
    r"で(?!す(?![ごげ])|[しも])|にて|なう|[市区町村都府県]内|付近|周辺|近[くい辺郊]|界隈|方面|あたり|辺り|在住|地[区域方]|"
    r"[東西南北]口|[東西南北]部|[\d一二三四五六七八九]+丁目|交差点|インター|ic|商店街|ま[でだ]|へ|"
    r"に(?:[い居着来行向戻帰住あ]|つい|到着)|から(?:.{0,4}(?:歩|帰|電車|バス|時間|まで))|"
    rf"[はも](?:大丈夫|無事|平気)|の?(?:{_FACILITY})|の(?:イオン|スーパー|コンビニ|ホームセンター|ガソリン)|"
    r"の(?:[駅街町方辺ビ家店]|会社|職場|自宅|実家|交差点|踏切|商店街|あたり|近|マンション|アパート|工場|"
    rf"水位|堤防|河川敷)|[のはもが、 ]?.{{0,3}}(?:{_INCIDENT})"
)
# What a small place needs if it is also a surname: 田中で火事, but not 田中の家が火事.
_PLACE_ONLY_CONTEXT = re.compile(
    rf"にて|なう|付近|周辺|近[辺郊]|界隈|方面|在住|地区|[東西南北]口|交差点|インター|ic|商店街|{_FACILITY}|"
    rf"の(?:駅|ホーム|改札|交差点|踏切|商店街|[川海山]沿い)|"
    rf"{_AROUND}|で[^。]{{0,10}}(?:{_INCIDENT})|まで歩|から(?:歩|徒歩)|に(?:着|到着|住)|"
    r"[はもが、 ]?(?:停電|断水|冠水|浸水|渋滞|震度)|"
    r"で(?:足止め|人身|停[止車]|止ま|降ろされ)|から動[かけ]"
)
# People open with their town when they report an event that affects a wide area: 相馬です。
_AFTER_OPENING_NAME = re.compile(r"です|だけど|やけど|[、。! ]|[もはの]|$")
_WIDE_AREA_EVENT = re.compile(
    r"地震|余震|揺れ|ゆれ|震度|津波|停電|断水|冠水|浸水|氾濫|水位|土砂|台風|竜巻|雹|吹雪|"
    r"避難|煙|サイレン|被[害災]|無事|復旧|電気|水道|ガス|給水|ライフライン|倒[れ壊]|崩れ|流され|"
    r"パトカー|規制線|消防車"
)
_SENTENCE_START = re.compile(r"(?:^|[。!? 】]|いま|今)$")
_AS_A_PERSON = re.compile(
    r"が|を|と(?![かこ])|って|です|だけど|の(?:奴|やつ|誕生日|話)|に(?:聞|言|会)"
)
_PART_OF_TOWN = re.compile(r"内|民|役[所場]|立|営|道|[外境側]|街")
_IN_A_WORD = re.compile(r"[一-鿿\d]")
_KANJI_ONLY = re.compile(r"[一-鿿々]+")
_KANJI_NAME = re.compile(r"[一-鿿々ヶケノ]{3,}")
_LONG_NAME = re.compile(r"[一-鿿々ヶケ]{4,}|[一-鿿]{2,}(?:公園|温泉|海岸)")
_TOWN = re.compile(r"[町村](?![一-鿿]*(?:さん|氏))")
_PLACE_WORD, _GIVEN_NAME = ",地名,一般", ",人名,名,"
_HERE = re.compile(r"(?:こちら|ここ|こっち|現在地?)[は、 ]*$")
_BLOCK = re.compile(r"[\d一二三四五六七八九]+丁目|\d+-\d")
_ADDRESS_SEPARATOR = re.compile(r"[の、・ ]?|内の?")


class Sense(Enum):
    """What the dictionary takes a name for, out of context."""

    PLACE = auto()
    SURNAME_TOO = auto()
    UNKNOWN = auto()  # it is cut up into other words
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Mention:
    start: int  # in the normalised text
    end: int
    readings: tuple[PlaceCandidate, ...]
    is_address: bool = False  # it begins with a place that holds it


def find_mentions(text: str, gazetteer: Gazetteer) -> list[Mention]:
    """In order. An address such as 東京都中野区中野 is one mention, of its last part."""
    text = respell(text)
    roads = _numbered_roads(text, gazetteer)
    mentions: list[Mention] = []
    skipped_to = 0
    for start, end in gazetteer.spans(text)[:MAX_CANDIDATES]:
        last = mentions[-1] if mentions else None
        if start < max(skipped_to, last.end if last else 0):
            continue
        if any(road.start < end and start < road.end for road in roads):
            continue
        name = spelling(text[start:end])
        if text.startswith("駅", end) and not text.startswith(("駅伝", "駅弁"), end):
            readings, end = gazetteer.station_readings(name), end + 1
        elif gazetteer.is_listed(name) or _is_worth_looking_up(text, start, end, last):
            readings = gazetteer.readings(name)
        else:
            continue
        if last and (address := _extended_address(last, text, start, end, readings)):
            mentions[-1] = address
        elif last and _contradicts_its_address(last, text, start, readings):
            skipped_to = end
        elif plausible := _plausible_readings(text, start, end, readings):
            if len(mentions) == MAX_MENTIONS:
                break
            mentions.append(Mention(start, end, plausible))
    return sorted(mentions + roads, key=lambda mention: mention.start)


def _is_worth_looking_up(text: str, start: int, end: int, last: Mention | None) -> bool:
    """Many everyday words are stations or neighbourhoods too, and looking those up is slow."""
    in_address = (last and start - last.end <= 2) or _BLOCK.match(text, end)
    return bool(in_address) or (end - start > 1 and _sense(text[start:end]) is not Sense.OTHER)


def _numbered_roads(text: str, gazetteer: Gazetteer) -> list[Mention]:
    roads = []
    for found in islice(_NUMBERED_ROAD.finditer(text), MAX_MENTIONS):
        name = f"国道{found[1] or found[2]}号"
        unlisted = PlaceCandidate(Place(name, PlaceKind.ROAD), Prominence.CITY)
        roads.append(Mention(*found.span(), gazetteer.readings(name) or (unlisted,)))
    return roads


def _extended_address(
    outer: Mention, text: str, start: int, end: int, readings: tuple[PlaceCandidate, ...]
) -> Mention | None:
    """The longer address, if the name is of a place inside the one just before it."""
    if not _ADDRESS_SEPARATOR.fullmatch(text, outer.end, start) or _NOT_A_PLACE.match(text, end):
        return None
    containers = [
        reading.place for reading in outer.readings if reading.prominence > Prominence.NEIGHBOURHOOD
    ]
    inside = tuple(
        r for r in readings if any(_contains(container, r.place) for container in containers)
    )
    if not inside or not _is_whole_word(text, start, end):
        return None
    if any(r.prominence is Prominence.PREFECTURE for r in readings):  # 新潟、長野 is a list
        return None
    # 中野区中央 is an address, but 中野の中央 and 千葉中央 need not be.
    is_address = start == outer.end and text[start - 1] in "市区町村"
    if not (is_address or any(r.explicit for r in inside) or _is_name(text[start:end])):
        return None
    return Mention(outer.start, end, inside, is_address=True)


def _contradicts_its_address(
    outer: Mention, text: str, start: int, readings: tuple[PlaceCandidate, ...]
) -> bool:
    """Whether the post puts the name in a place where none of its readings is: 宮城県の中野駅."""
    between = text[outer.end : start]
    if not (between in ("の", "内の") or (not between and text[start - 1] in "都道府県市区町村")):
        return False
    containers = [r.place for r in outer.readings if r.place.kind in _ADDRESS_KINDS]
    return bool(containers and readings) and not any(
        _may_lie_in(container, reading.place) for container in containers for reading in readings
    )


def _may_lie_in(outer: Place, inner: Place) -> bool:
    """Loosely, since a station's address is inferred, and people name the city next door."""
    if inner.kind in (PlaceKind.PREFECTURE, *ROUTE_LISTS):
        return True
    if outer.kind is PlaceKind.MUNICIPALITY and outer.point and inner.point:
        near = NEXT_DOOR_KM if outer.prefecture in inner.prefectures else OVER_THE_BORDER_KM
        return distance_km(outer.point, inner.point) < near
    return outer.prefecture in inner.prefectures


def _contains(outer: Place, inner: Place) -> bool:
    if inner.prefecture != outer.prefecture or inner == outer:
        return False
    if outer.kind is PlaceKind.PREFECTURE:
        return bool(inner.municipality or inner.point)
    return outer.kind is PlaceKind.MUNICIPALITY and inner.municipality.startswith(outer.name)


def _plausible_readings(
    text: str, start: int, end: int, readings: tuple[PlaceCandidate, ...]
) -> tuple[PlaceCandidate, ...]:
    """The readings that the wording around a name allows."""
    if explicit := tuple(reading for reading in readings if reading.explicit):
        is_thing = _NOT_A_PLACE.match(text, end) and not _STILL_A_PLACE.match(text, end)
        return explicit if not is_thing and _is_whole_word(text, start, end) else ()
    if _BLOCK.match(text, end):
        return readings if _is_whole_word(text, start, end) else ()
    if readings and _bare_name_is_place(text, start, end, max(r.prominence for r in readings)):
        return readings
    return ()


def _bare_name_is_place(text: str, start: int, end: int, prominence: Prominence) -> bool:
    """An obscure name, or one with other meanings, needs more evidence from its context."""
    name = text[start:end]
    sense, is_small = _sense(name), prominence < Prominence.CITY
    if is_small and (sense is Sense.OTHER or len(name) == 1):
        return False
    if _COMPOUND.match(text, end) or _NOT_A_PLACE.match(text, end):
        return False
    if name in _everyday_names():
        return _everyday_names()[name] and bool(_PLACE_ONLY_CONTEXT.match(text, end))
    has_locative = _LOCATIVE.match(text, end) or _HERE.search(text, max(0, start - CONTEXT), start)
    # A long name is no coincidence, nor is a town that has since become a city: 滝沢村.
    located = (
        has_locative or _LONG_NAME.fullmatch(name) or (not is_small and _TOWN.match(text, end))
    )
    opens = prominence > Prominence.NEIGHBOURHOOD and _opens_wide_area_report(text, start, end)
    if is_small and sense is Sense.UNKNOWN and not (located or opens or name.endswith("町")):
        return False
    if not (tags := _tags_of(text, start, end)) or _GIVEN_NAME in tags[-1]:
        return False
    if opens and not (is_small and sense is Sense.SURNAME_TOO):
        return True

    tagged = any(_PLACE_WORD in features for features in tags[:-1])
    is_obscure = len(name) < 3 and (
        prominence is Prominence.NEIGHBOURHOOD or sense is Sense.UNKNOWN
    )
    if is_obscure and is_small and _IN_A_WORD.match(text[start - 1 : start]):
        return False
    if _PLACE_ONLY_CONTEXT.match(text, end):
        return True
    if is_obscure and is_small:
        return bool(located and tagged)
    if sense is Sense.SURNAME_TOO:
        if _AS_A_PERSON.match(text, end) and not (located and prominence is Prominence.PREFECTURE):
            return not is_small and bool(_HERE.search(text, max(0, start - CONTEXT), start))
        if is_small:
            return bool(located and tagged)
    return bool(located) or tagged or len(name) > 2


def _opens_wide_area_report(text: str, start: int, end: int) -> bool:
    opens = _SENTENCE_START.search(text, max(0, start - 2), start) and _AFTER_OPENING_NAME.match(
        text, end
    )
    return bool(opens and _WIDE_AREA_EVENT.search(text))


def _is_whole_word(text: str, start: int, end: int) -> bool:
    """Whether a name is no part of another word. Most are decided without the tokeniser."""
    if _KANJI_NAME.fullmatch(text, start, end) and not (
        _IN_A_WORD.match(text[start - 1 : start]) or _IN_A_WORD.match(text, end)
    ):
        return True
    return bool(_tags_of(text, start, end))


def _tags_of(text: str, start: int, end: int) -> list[str]:
    """Of the words of a name and then the word after it. Empty if the name is part of a word."""
    left = max(0, start - CONTEXT)
    tokens = [t for t in tag(f"{text[left : end + CONTEXT]}。") if t[1] > start - left]
    own = [token for token in tokens if token[0] < end - left]
    if not own or own[0][0] != start - left:
        return []
    if own[-1][1] != end - left and not (  # the dictionary has 市内 and 駅前 as words
        text[end - 1] == "駅"
        or text.startswith("沿", end)
        or (text[end - 1] in "都府県市区町村" and _PART_OF_TOWN.match(text, end))
    ):
        return []
    return [features for *_, features in tokens[: len(own) + 1]]


def _is_name(name: str) -> bool:
    return _sense(name) is not Sense.OTHER and name not in _everyday_names()


@lru_cache(maxsize=20_000)
def _sense(name: str) -> Sense:
    if "が" in name and "が" not in spelling(name) and _sense(spelling(name)) is Sense.PLACE:
        return Sense.PLACE  # 保土が谷
    as_person = tokenise(f"{name}さん")
    if len(as_person) == 2 and as_person[0].pos[2:] == ("人名", "姓"):
        return Sense.SURNAME_TOO
    words = [token for token in tokenise(f"{name}に着く") if token.start < len(name)]
    if any(word.pos[2:] == ("地名", "一般") for word in words):
        return Sense.PLACE
    is_name = any("固有名詞" in word.pos or not word.known for word in words)
    is_cut_up = len(words) > 1 and _KANJI_ONLY.fullmatch(name)
    return Sense.UNKNOWN if is_name or is_cut_up else Sense.OTHER


@cache
def _everyday_names() -> dict[str, bool]:
    """Names that are also everyday words, and whether each counts before `_PLACE_ONLY_CONTEXT`."""
    names = read_list("places/everyday-names.txt")
    return {respell(name.lstrip("~")): name.startswith("~") for name in names}
