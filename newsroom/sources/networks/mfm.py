"""Misskey's markup, MFM, as plain text."""

import re

from newsroom.formats.budget import spend

_TOKEN = re.compile(
    r"""
    <plain>(?P<plain>(?:(?!<plain>).)*?)</plain>
    | ```[^\n`]*\n(?P<block>[^`]*)```
    | `(?P<code>[^`\n]+)`
    | <(?P<address>https?://[^\s<>]+)>
    | (?P<bare>https?://[\w./:%#@$&?!~=+,-]+)
    | \??\[(?P<label>[^\[\]\n]+)\]\(<?(?P<target>https?://[^\s<>()\[\]]+)>?\)
    | \$\[(?P<function>\w+)(?:\.[\w.,=-]+)?[ ]
    | (?P<bracket>[\[\]])
    | (?P<paired>\*{2,3}|~~)
    | </?(?:small|center|b|i|s)>
    | (?<![a-zA-Z0-9]):[\w+-]+(?:@[\w.-]+)?:(?![a-zA-Z0-9])  # an emoji, unlike 12:30:45
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)


def plain_text(mfm: str) -> str:
    """One pass with a stack. Markup that is never closed stays, as Misskey shows it."""
    pieces: list[str] = []
    brackets: list[tuple[int, str | None]] = []  # where each opened, and its function
    unpaired: dict[str, int] = {}
    done = 0
    for token in _TOKEN.finditer(mfm):
        spend()
        pieces.append(mfm[done : token.start()])
        done, piece = token.end(), token[0]
        if token["function"] or piece == "[":
            brackets.append((len(pieces), token["function"]))
        elif piece == "]":
            opened, function = brackets.pop() if brackets else (0, None)
            if function:
                pieces[opened] = piece = ""
            if function == "ruby":  # $[ruby 漢字 かんじ]
                pieces[-1] = pieces[-1].rsplit(" ", 1)[0]
        elif token["paired"]:
            if piece in unpaired:
                pieces[unpaired.pop(piece)] = piece = ""
            else:
                unpaired[piece] = len(pieces)
        elif token["label"]:
            piece = f"{plain_text(token['label'])} {token['target']} "
        elif token["address"]:
            piece = f"{token['address']} "
        else:
            piece = token[token.lastgroup] if token.lastgroup else ""
        pieces.append(piece)
    return "".join([*pieces, mfm[done:]]).strip()
