"""Whether a reply only repeats the post that it answers, as reply bots do."""

import regex

from classifier.grouping.guesses import guess
from classifier.text.normalise import searchable

READ_LENGTH = 500  # code points of each
# The share of a reply's substance that must be its parent's. Bots are mostly new accounts, and pad
# what they repeat with pleasantries; a known person is believed unless they add next to nothing.
SHARE_IF_NEW, SHARE_IF_AGE_UNKNOWN, SHARE_IF_ESTABLISHED = 0.3, 0.5, 0.85
MIN_SHARED = 2
OWN_FROM = 0.7  # the chance from which a reply in the same words is its writer's own sighting
REPEATED = "★"

# Kanji and katakana words survive a change of wording and politeness, which hiragana do not.
_SUBSTANCE = regex.compile(r"\p{Han}|\p{Katakana}[\p{Katakana}ー]+|\d+")
_MENTION_OR_LINK = regex.compile(r"@[\w.@-]+|https?://[!-~]+", regex.ASCII)


def parrots(reply: str, parent: str, *, new_account: bool | None) -> bool:
    """`new_account` is None where the account's age is unknown."""
    reply, parent = _read(reply), _read(parent)
    own, given = set(_SUBSTANCE.findall(reply)), set(_SUBSTANCE.findall(parent))
    shares = {True: SHARE_IF_NEW, None: SHARE_IF_AGE_UNKNOWN, False: SHARE_IF_ESTABLISHED}
    if len(own & given) < max(MIN_SHARED, shares[new_account] * len(own)):
        return False
    return bool(new_account) or guess("reply", _added_words(reply, parent))["own"] < OWN_FROM


def _added_words(reply: str, parent: str) -> str:
    """The reply with `REPEATED` in place of each stretch that is its parent's."""
    marked = list(reply)
    for at, character in enumerate(reply):
        if len(run := reply[at : at + 3]) == 3 and run in parent:
            marked[at : at + 3] = REPEATED * 3
        elif character in parent and _SUBSTANCE.match(character * 2):
            marked[at] = REPEATED
    return regex.sub(f"{REPEATED}+", REPEATED, "".join(marked))


def _read(text: str) -> str:
    return searchable(_MENTION_OR_LINK.sub(" ", text[:READ_LENGTH])).text
