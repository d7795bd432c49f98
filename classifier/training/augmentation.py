"""Variations of labelled posts, each with a label that follows from the original's."""

import random
import re
from collections.abc import Iterator, Sequence

from classifier.labels import Absent, Damage, Example, Harm, Importance, Reason, Stance, Verdict
from classifier.models.inputs import TITLE_MARK, WINDOW, Flags, NetworkInput

# What follows the last word: punctuation, laughter, kaomoji and emoji. A question mark has meaning.
_ENDING = re.compile(r"[^ぁ-ゖァ-ヺー一-鿿々0-9a-vx-z?]{0,20}$")
_SENTENCE_START = re.compile(r"^|(?<=[。! ])|$")
_LONGEST_ASIDE = 60
_GAP_SHARE = 0.15
_SHORTEST_WITH_GAPS = 8

# In these frames T is a title and {} is a post. A frame without T stands for a title in a hashtag,
# which the networks do not read.
_ABOUT_THE_SHOW = (
    *["{}"] * 16,
    *("T、{}", "T {}", "{} T", "{}。T", "「T」{}", "『T』{}", "【T】{}", "T、今度は{}"),
    *("今日のT、{}", "今週のT {}", "今夜のT、{}", "Tやばい、{}", "うわT、{}", "T始まった。{}"),
    *("T見てる。{}", "T見てるけど{}", "Tなう {}", "Tで{}", "Tの{}", "ドラマT、{}", "T最終回、{}"),
    *("{}。T怖すぎ", "{}。T目が離せない", "{} T見てる", "{}。来週どうなるの", "え、{}", "うわあ{}"),
)
_WHILE_WATCHING = (
    *("T見てたら{}", "T観てたら{}", "Tみてたら、{}", "Tやってたら{}", "T読んでたら{}"),
    *("ドラマ見てたら{}", "テレビ見てたら{}", "Tの途中で{}", "T見てる最中に{}"),
    *("T見ようとしたら{}", "T見終わって外出たら{}", "T見てたら外で{}", "T見てたら近所で{}"),
)
_NOT_THE_SHOW = (
    *("T見てたらリアルで{}", "T見てたら本当に{}", "Tどころじゃない、{}", "{}。Tどころじゃない"),
    *("ドラマじゃなくて現実の話、{}", "{}。ドラマの話じゃないです", "Tじゃなくてガチで{}"),
    *("テレビの音かと思ったら{}", "Tの音かと思ったら{}", "T見てる場合じゃない {}", "リアルで{}"),
    *("{}。ドラマどころじゃない", "Tの途中だけど、{}", "{}。せっかくT見てたのに", "{}。これ現実"),
    *("Tみたいなことが本当に起きた。{}", "{}。Tみたいで怖い", "T中断。{}", "{} Tの続き見れない"),
)
_NAMING_THE_SHOW = ("{}", "{}", "{}", "T見てる。{}", "T見てるけど{}", "{} T", "Tなう {}")
# A written lead that names the writer's own surroundings would not be said of a show.
_AT_HOME = re.compile(
    "近所|うちの|我が家|自宅|家の[前裏近]|向かいの|[隣裏]の家|実家|窓の外|外で|外から|リアル"
)


def with_asides(
    posts: Sequence[NetworkInput], background: Sequence[NetworkInput], seed: int
) -> list[NetworkInput]:
    """Each post with an ordinary post's ending, or with an ordinary post before or after it.

    Otherwise style or length would give the answer away.
    """
    rng = random.Random(seed)
    asides = [p.text for p in background if 0 < len(p.text) <= _LONGEST_ASIDE and not p.marked]
    if not asides:
        return list(posts)
    return [
        post if post.marked else NetworkInput(_vary(post.text, rng.choice(asides), rng), post.flags)
        for post in posts
    ]


def with_gaps(posts: Sequence[NetworkInput], seed: int) -> list[NetworkInput]:
    """Each post with a few characters missing, so that no typing error decides its score."""
    rng = random.Random(seed)

    def thin(post: NetworkInput) -> NetworkInput:
        if post.marked or len(post.text) < _SHORTEST_WITH_GAPS:
            return post
        text = "".join(char for char in post.text if rng.random() > _GAP_SHARE).strip()
        return NetworkInput(text or post.text, post.flags)

    return list(map(thin, posts))


def with_titles(
    examples: Sequence[Example], posts: Sequence[NetworkInput], seed: int
) -> Iterator[tuple[Example, NetworkInput]]:
    """Written leads with a listed title: some as remarks on the show, some as a viewer's report."""
    rng = random.Random(seed)

    def framed(frames: Sequence[str], post: NetworkInput) -> NetworkInput:
        frame = rng.choice(frames).replace("T", TITLE_MARK * rng.randint(3, 11))
        flags = Flags(tv=True) if rng.random() < 0.7 else Flags(virtual=True)
        return NetworkInput(TITLE_MARK + frame.format(post.text)[:WINDOW], flags)

    for example, post in zip(examples, posts, strict=True):
        own_plea = example.harm == Harm.IN_DANGER and example.stance == Stance.CAUGHT
        if post.marked:
            continue
        if example.verdict == Verdict.NOISE:
            if rng.random() < 0.1:  # so that the frames alone do not make a lead
                yield example, framed(_WHILE_WATCHING + _NOT_THE_SHOW, post)
        elif _AT_HOME.search(post.text):
            yield example, framed(_NAMING_THE_SHOW + _WHILE_WATCHING[:9] + _NOT_THE_SHOW[:4], post)
        elif own_plea or rng.random() < 0.25:
            yield example, framed(_WHILE_WATCHING + _NOT_THE_SHOW, post)
        else:
            remark = Example(example.text, Verdict.NOISE, reason=Reason.FICTION, denies=False)
            yield remark, framed(_ABOUT_THE_SHOW, post)


def with_conditions(
    leads: Sequence[NetworkInput], conditions: Sequence[NetworkInput], seed: int
) -> list[NetworkInput]:
    """Each lead with a hypothetical sentence after it, and with the hypothesis flag."""
    rng = random.Random(seed)
    short = [p.text for p in conditions if 0 < len(p.text) <= _LONGEST_ASIDE / 2 and not p.marked]
    return [
        NetworkInput(
            _joined(post.text, rng.choice(short), rng)[:WINDOW] if short else post.text,
            post.flags._replace(hypothesis=True),
        )
        for post in leads
    ]


def with_insertions(
    leads: Sequence[tuple[Example, NetworkInput]],
    insertions: Sequence[tuple[Example, NetworkInput]],
    seed: int,
) -> Iterator[tuple[Example, NetworkInput]]:
    """Each graded lead with another graded text between its sentences, and the graver labels.

    People list all that they saw, and the worst is often one sentence of many.
    """
    rng = random.Random(seed)
    for example, post in leads if insertions else ():
        other, inserted = rng.choice(insertions)
        if post.marked or inserted.marked or len(post.text) + len(inserted.text) + 2 > WINDOW:
            continue
        cut = rng.choice([match.start() for match in _SENTENCE_START.finditer(post.text)])
        text = _joined(_joined(post.text[:cut], inserted.text, rng), post.text[cut:], rng)
        yield _graver(example, other), NetworkInput(text.lstrip("。"), post.flags)


def _graver(first: Example, second: Example) -> Example:
    grades, harms = (first.importance, second.importance), (first.harm, second.harm)
    damage = {*(first.damage or ()), *(second.damage or ())}
    return Example(
        first.text,
        Verdict.LEAD,
        importance=next(grade for grade in reversed(Importance) if grade in grades),
        harm=next((harm for harm in (Harm.IN_DANGER, Harm.HURT) if harm in harms), Absent.NONE),
        damage=tuple(tag for tag in Damage if tag in damage),
    )


def _vary(text: str, aside: str, rng: random.Random) -> str:
    if rng.random() < 0.4:
        return (text[: _end_of_words(text)] + aside[_end_of_words(aside) :]).strip() or text
    if len(text) + len(aside) >= WINDOW:
        return text
    first, second = rng.sample([text, aside], 2)
    return _joined(first, second, rng)


def _joined(first: str, second: str, rng: random.Random) -> str:
    joint = rng.choice(("。", " ") if _end_of_words(first) == len(first) else ("", " "))
    return (first + joint + second).strip()


def _end_of_words(text: str) -> int:
    ending = _ENDING.search(text)
    return ending.start() if ending else len(text)
