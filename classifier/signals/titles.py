"""Whether a title found in a post is meant as a title.

Lists of titles are full of everyday language (ひよっこ, 東京, 大地震). The more ordinary a title
is, the more the post has to show that it means the work.
"""

import re
from enum import Enum, auto
from functools import cache, lru_cache

from classifier.signals.starter_lists import read_list
from classifier.text.normalise import searchable
from classifier.text.tokens import Morpheme, tokenise


class Evidence(Enum):
    """What a post must show for a title to count."""

    NONE = auto()  # 進撃の巨人
    CONTEXT = auto()  # ひよっこ: brackets, a hashtag or words about watching
    NAMED_AS_WORK = auto()  # 竜巻, 新宿: witnesses bracket, tag and see these too
    NEVER = auto()  # 生きる, 江: left out, as in the paper


_CONTENT = ("名詞", "動詞", "形容詞", "形状詞", "副詞")
_LONGEST_COMPOUND = 6  # characters; two common words no longer than this are often one: ボールペン
_KATAKANA = re.compile(r"[ァ-ヺー]+")

_MEDIUM = r"ドラマ|朝ドラ|大河|アニメ|映画(?!館)|劇場版|漫画|マンガ|ゲーム(?!セン)|番組|小説"
_BARE_MEDIA = ("ドラマ", "アニメ", "映画", "漫画", "マンガ", "ゲーム", "番組", "小説")
_ABOUT_A_WORK = (
    r"最終回|最終話|初回|第?\d+[話巻期]|再放送|録画|視聴|主題歌|シーン|予告編|次回予告|新刊|原作"
    r"|実写化|声優|主演|脚本|ネタバレ|神回|総集編|見逃し|リアタイ"
)
_WATCHING_NEARBY = re.compile(rf"(?:{_MEDIUM})(?!みたい|のよう|かと|かよ)|{_ABOUT_A_WORK}")
_NEARBY = 12  # characters on either side
# 見たら and 見ると lead up to a discovery, and 見える is what a witness says.
_WATCHING_NEXT = re.compile(
    r"[をもはの、 ]?(?:[見観み](?:た(?!ら|い[なにだ])|て|る(?!と)|ま[しす]|よう|なが|なきゃ)"
    r"|観|[見観][終始逃忘]|読[んみむ]|プレイ|クリア|放送|が?(?:面白|おもしろ))"
)
_MEDIUM_BEFORE = re.compile(rf"(?:{_MEDIUM})[ 「]?$")
_WORK_AFTER = re.compile(rf"」?の?(?:{_ABOUT_A_WORK})(?<!録画)|」?(?:という|って)(?:{_MEDIUM})")
_BRACKETS = ("「」", "『』", "【】", "〈〉", "《》", "[]", '""', "“”")


@lru_cache(maxsize=20_000)
def evidence_needed(title: str, *, names_incident: bool) -> Evidence:
    """Judged from the normalised title alone, the first time that a post contains it."""
    if sum(char.isalnum() for char in title) < 2 or title in _BARE_MEDIA:
        return Evidence.NEVER
    if title in _titles_in_lists("unmistakable-titles.txt"):
        return Evidence.NONE
    if title in _titles_in_lists("everyday-titles.txt"):
        return Evidence.NAMED_AS_WORK
    tokens = [token for token in tokenise(title) if any(map(str.isalnum, token.surface))]
    if len(tokens) == 1 and tokens[0].pos[0] in ("動詞", "形容詞") and tokens[0].form != "連用形":
        return Evidence.NEVER

    content = [token for token in tokens if _is_content(token)]
    if content and all("地名" in token.pos for token in content):
        return Evidence.NAMED_AS_WORK
    if len(content) > 2 or any(map(_is_invented_name, content)):
        return Evidence.NONE
    is_pair = len(content) == 2
    if is_pair and title in _titles_in_lists("phrases/tv.txt", "phrases/virtual.txt"):
        return Evidence.NONE  # famous enough to outweigh the plain sense: 火の鳥
    if names_incident:
        is_phrase = is_pair and any(token.pos[0] == "助詞" for token in tokens)
        return Evidence.CONTEXT if is_phrase else Evidence.NAMED_AS_WORK
    if is_pair and (len(title) > _LONGEST_COMPOUND or any("人名" in t.pos for t in content)):
        return Evidence.NONE
    if len(title) == 2 and (not content or "副詞可能" in content[0].pos):  # かも, 今日
        return Evidence.NAMED_AS_WORK
    return Evidence.CONTEXT


@cache
def _titles_in_lists(*names: str) -> frozenset[str]:
    return frozenset(searchable(title).text for name in names for title in read_list(name))


def _is_content(token: Morpheme) -> bool:
    return token.pos[0] in _CONTENT and token.pos[1:2] not in (("非自立可能",), ("数詞",))


def _is_invented_name(token: Morpheme) -> bool:
    """A name rather than a word: ドラえもん, but not 田中 or apple."""
    is_name = not token.known or "固有名詞" in token.pos
    return (
        is_name
        and "地名" not in token.pos
        and len(token.surface) > 2
        and bool(_KATAKANA.search(token.surface))
    )


def has_evidence(needed: Evidence, text: str, start: int, end: int) -> bool:
    if needed in (Evidence.NONE, Evidence.NEVER):
        return needed is Evidence.NONE
    before, after = text[max(start - _NEARBY, 0) : start], text[end : end + _NEARBY]
    around = before[-1:] + after[:1]
    if around == "『』" or _MEDIUM_BEFORE.search(before) or _WORK_AFTER.match(after):
        return True
    return needed is Evidence.CONTEXT and bool(
        around in _BRACKETS
        or (before.endswith("#") and not after[:1].isalnum())
        or _WATCHING_NEXT.match(after)
        or _WATCHING_NEARBY.search(before)
        or _WATCHING_NEARBY.search(after)
    )
