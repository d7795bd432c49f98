"""Whether a reply only repeats the post that it answers, as reply bots do."""

import regex

from classifier.text.normalise import searchable

READ_LENGTH = 500  # code points of each
# The share of a reply's substance that must be its parent's. Bots are mostly new accounts, and pad
# what they repeat with pleasantries; a known person is believed unless they add next to nothing.
SHARE_IF_NEW, SHARE_IF_AGE_UNKNOWN, SHARE_IF_ESTABLISHED = 0.3, 0.5, 0.85
MIN_SHARED = 2

# Kanji and katakana words survive a change of wording and politeness, which hiragana do not.
_SUBSTANCE = regex.compile(r"\p{Han}|\p{Katakana}[\p{Katakana}ー]+|\d+")
_MENTION_OR_LINK = regex.compile(r"@[\w.@-]+|https?://[!-~]+", regex.ASCII)


def parrots(reply: str, parent: str, *, new_account: bool | None) -> bool:
    """`new_account` is None where the account's age is unknown."""
    own, given = _substance(reply), _substance(parent)
    shares = {True: SHARE_IF_NEW, None: SHARE_IF_AGE_UNKNOWN, False: SHARE_IF_ESTABLISHED}
    return len(own & given) >= max(MIN_SHARED, shares[new_account] * len(own))


def _substance(text: str) -> set[str]:
    return set(_SUBSTANCE.findall(searchable(_MENTION_OR_LINK.sub(" ", text[:READ_LENGTH])).text))
