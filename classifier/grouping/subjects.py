"""What can happen, how far it is felt and how long it is talked about."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from classifier.labels import Category


@dataclass(frozen=True, slots=True)
class SubjectTraits:
    """Finer than a category: a bear and a sinkhole are both `other`."""

    category: Category
    cue: str  # a pattern
    reach_km: float
    patience_hours: float  # the silence after which a post is about something new
    # Many notice it at once, so the time alone says much about a post that names no place.
    widespread: bool = False

    @property
    def is_regional(self) -> bool:
        """Widespread, and yet a great disaster brings many at once."""
        return self.widespread and self.reach_km < 100


SUBJECTS = {
    "fire": SubjectTraits(
        Category.FIRE,
        "火事|火災|燃え|黒煙|白煙|煙|炎|火柱|出火|火[がの]|延焼|爆発|焦げ|消火|放水|ボヤ|[全半]焼",
        5,
        4,
    ),
    "crash": SubjectTraits(
        Category.TRAFFIC,
        "事故(?<!人身事故|水難事故)|追突|衝突|横転|玉突き|通行止|はねられ|[轢ひ]かれ|突っ込|逆走|渋滞|転覆|墜落",
        5,
        4,
    ),
    "rail": SubjectTraits(
        Category.RAIL,
        "人身|見合わせ|運休|遅延|脱線|電車|列車|車内|架線|踏切|振替|運転再開|改札",
        5,
        2,
    ),
    "crime": SubjectTraits(
        Category.CRIME,
        "強盗|刃物|包丁|ナイフ|刺され|切りつけ|発砲|銃|立てこも|不審[者物]|通り魔|犯人|ひったくり|鑑識|事件",
        3,
        4,
    ),
    "flood": SubjectTraits(
        Category.WEATHER,
        "冠水|浸水|氾濫|増水|洪水|水没|床[上下]|決壊|越水|水位|濁流|浸か",
        10,
        6,
        True,
    ),
    "landslide": SubjectTraits(
        Category.WEATHER, "土砂|[崖山]崩れ|がけ崩れ|土石流|地[す滑]べ?り|斜面", 5, 6
    ),
    "storm": SubjectTraits(
        Category.WEATHER, "竜巻|突風|[強暴]風|雹|ヒョウ|ひょう[がで]|落雷|倒木", 15, 3, True
    ),
    "snow": SubjectTraits(Category.WEATHER, "雪|ホワイトアウト", 30, 8, True),
    "quake": SubjectTraits(Category.QUAKE, "地震|揺れ|ゆれ|ユレ|震度|余震|震源|津波", 350, 2, True),
    "eruption": SubjectTraits(Category.QUAKE, "噴火|噴煙|火山灰|降灰|灰が|噴石|空振", 40, 6),
    "blackout": SubjectTraits(
        Category.OUTAGE, "停電|テイデン|電気が?[消落止来つ]|ブレーカー", 12, 4, True
    ),
    "water": SubjectTraits(
        Category.OUTAGE, "断水|水道|給水|水が?出(?:な|ね|ん|へん)|蛇口", 10, 8, True
    ),
    "gas": SubjectTraits(Category.OUTAGE, "ガス(?!ト)", 10, 6, True),
    "network": SubjectTraits(
        Category.OUTAGE, "通信障害|圏外|回線|電波|[繋つ]な?がら[なん]", 2000, 3, True
    ),
    "animal": SubjectTraits(
        Category.OTHER, "クマ|熊(?![本谷野取])|イノシシ|猪|サル|猿|猟友会", 5, 6
    ),
    "collapse": SubjectTraits(Category.OTHER, "陥没|倒壊|崩落|足場|クレーン", 3, 6),
    "rescue": SubjectTraits(
        Category.OTHER, "救助|救出|レスキュー|溺れ|水難|遭難|生き埋め|下敷き|行方不明", 3, 6
    ),
    # Only the model finds these.
    "aircraft": SubjectTraits(Category.TRAFFIC, "", 10, 6),
    "ship": SubjectTraits(Category.TRAFFIC, "", 20, 6),
    "crowd": SubjectTraits(Category.OTHER, "", 3, 4),
    "chemical": SubjectTraits(Category.OTHER, "", 5, 6),
}
# The model's subjects that grouping does not tell apart.
GROUPED_AS = {"tsunami": "quake", "unexplained": ""}
# What a post is taken to be about when none of its words says.
USUAL = {
    Category.FIRE: "fire",
    Category.TRAFFIC: "crash",
    Category.RAIL: "rail",
    Category.CRIME: "crime",
    Category.QUAKE: "quake",
}
# Several of these are going on at any time, so sharing one of their cues says nothing.
FREQUENT = {"fire", "crash", "rail", "quake", "flood", "snow", "blackout"}
UNSPECIFIED = SubjectTraits(Category.OTHER, "", 5, 4)
LONGEST_PATIENCE_HOURS = max(subject.patience_hours for subject in SUBJECTS.values())

_CUE_OF = {name: subject.cue for name, subject in SUBJECTS.items() if subject.cue}
_CUES = regex.compile("|".join(_CUE_OF.values()))
# Several times slower, so it is only asked about what the other has found.
_NAMED = regex.compile("|".join(f"(?P<{name}>{cue})" for name, cue in _CUE_OF.items()))


def cues_in(text: str) -> dict[str, str]:
    """The subject of each cue in a normalised text, in the order of the text."""
    return {cue: subject_of(cue) for cue in _CUES.findall(text)}


@lru_cache(maxsize=20_000)
def subject_of(word: str) -> str:
    """Empty if it is no cue."""
    found = _NAMED.fullmatch(word)
    return str(found.lastgroup) if found else ""
