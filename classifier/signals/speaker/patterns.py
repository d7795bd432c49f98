"""How the patterns of this package are written. They apply to normalised text."""

import regex

INCIDENT = (
    "火事|火災|出火|爆発|燃え|煙|事故|事件|通り魔|刃物|不審|発砲|地震|揺れ|津波|噴火|停電|断水|"
    "氾濫|決壊|冠水|浸水|土砂|崩[れ落壊]|倒壊|陥没|脱線|運休|見合わせ|通行止|遅延|救助|避難|被害|"
    "クマ|熊|脱走|逃げ|有害|ガス漏れ|警報|速報"
)


def any_of(*patterns: str) -> regex.Pattern[str]:
    """`…` stands for a few characters of the same sentence.

    Unlike `re`, `regex` skips to the characters with which some alternative can begin. So begin
    each with a word, not a wide class.
    """
    return regex.compile("|".join(patterns).replace("…", "[^。!?]{0,10}?"))
