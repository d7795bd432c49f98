"""Finding a table's header, and which column holds what."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from newsroom.formats.budget import spend
from newsroom.formats.tables import Row, UnreadableFile
from newsroom.sources.files.entries import Layout

MAX_TITLE_ROWS = 20
MAX_NAME_LENGTH = 200  # compared of a column's name; normalising can take quadratic time

# Likeliest first, as `normalise_name` spells them. A `|` separates ranks: columns of one rank are
# equally good, which for the text means that someone has to choose.
_NAMES = {
    "text": "fulltext | text | 本文 ツイート本文 ポスト本文 投稿本文 投稿内容 ツイート内容"
    " ポスト内容 tweettext posttext rawcontent | tweet content body 内容 テキスト"
    " | ツイート ポスト 投稿 つぶやき message メッセージ",
    "id": "idstr tweetid postid statusid ツイートid ポストid 投稿id | id",
    "network": "network",
    "created_at": "createdat 投稿日時 ツイート日時 ポスト日時 | 日時 作成日時 datetime timestamp"
    " postedat | 投稿日 日付 年月日 date | 投稿時間 投稿時刻 時間 time",
    "clock": "投稿時刻 投稿時間 時刻 時間 time",  # where the date has a column of its own
    "author": "author authorusername screenname スクリーンネーム | username アカウント名"
    " ユーザー名 ユーザ名 | 投稿者 投稿者名 アカウント user handle | ユーザーid ユーザid",
    "author_name": "authorname displayname 表示名 | name 名前",
    "author_created_at": "authorcreatedat",
    "url": "投稿url ツイートurl ポストurl ツイートの固定リンク ポストの固定リンク"
    " permalink tweeturl | url | link リンク",
    "media": "media",
    "sensitive": "sensitive",
    "lat": "lat latitude 緯度",
    "lon": "lon lng longitude 経度",
    "repost_count": "repostcount retweetcount retweetscount リポスト数 リツイート数 rt数",
    "deleted_at": "deletedat",
    "label": "label ラベル",
    "category": "category",
    "reason": "reason",
}
KEYS = tuple(_NAMES)
_RANKS = {key: [set(rank.split()) for rank in names.split("|")] for key, names in _NAMES.items()}
_KNOWN = {name for ranks in _RANKS.values() for rank in ranks for name in rank}
_ONLY_HEADINGS = set().union(*_RANKS["text"][:3])  # nobody would post just one of these words


@dataclass(frozen=True, slots=True)
class Header:
    row: Row | None  # None if the table has none
    names: list[str]
    columns: dict[str, int]  # by the key of a post, from 0
    examples: list[str]  # a cell of each column


class UnclearColumns(UnreadableFile):
    def __init__(self, header: Header) -> None:
        message = _("Cannot tell which column holds the text: {names}. Name one “text” or “本文”.")
        super().__init__(message.format(names=_listed(header.names)))
        self.header = header


def normalise_name(name: str) -> str:
    spend()
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:MAX_NAME_LENGTH]).casefold())


def find_header(rows: Sequence[Row], layout: Layout) -> Header:
    """`rows` are the table's first. Columns that `layout` chooses are not applied yet."""
    header = None if layout.no_header else _named_header(rows, layout) or _widest(rows)
    below = [row for row in rows if not header or row.number > header.number]
    width = max(len(row.cells) for row in rows)
    names = [header.cell(index).strip() if header else "" for index in range(width)]
    examples = [
        next((row.cell(index) for row in below if row.cell(index).strip()), "")
        for index in range(width)
    ]
    return Header(header, names, dict(_recognised(names, examples)), examples)


def with_choices(header: Header, layout: Layout) -> Header:
    """Raises `UnreadableFile` for a column that is not there."""
    chosen = {key: _index(header, column) for key, column in layout.columns.items() if column}
    columns = {
        key: index
        for key, index in header.columns.items()
        if key not in layout.columns and index not in chosen.values()
    }
    if len(header.names) == 1:
        columns.setdefault("text", 0)
    return Header(header.row, header.names, columns | chosen, header.examples)


def _named_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    known = _KNOWN | {
        normalise_name(name) for name in layout.columns.values() if not name.isdigit()
    }
    known.discard("")
    full = _usual_width(rows)

    def header_score(row: Row) -> int:
        names = {normalise_name(cell) for cell in row.cells}
        if row is rows[0] or len(names & known) > 1 or names & _ONLY_HEADINGS:
            # A title such as 投稿日,2024/1/5 is narrower than the table.
            return len(names & known) * (2 if len(row.cells) >= full else 1)
        return 0

    best = max(rows[: MAX_TITLE_ROWS + 1], key=header_score)
    return best if header_score(best) > 1 else None


def _widest(rows: Sequence[Row]) -> Row | None:
    """With no name that we know, the first full row. A lone column is taken to be all posts."""
    full = _usual_width(rows)
    return next(row for row in rows if len(row.cells) >= full) if full > 1 else None


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _recognised(names: list[str], examples: list[str]) -> Iterator[tuple[str, int]]:
    plain = [normalise_name(name) for name in names]
    taken: set[int] = set()
    for key, ranks in _RANKS.items():
        for rank in ranks:
            found = [index for index, name in enumerate(plain) if name in rank]
            if key == "text":  # ツイート may as well be a count
                found = [index for index in found if not examples[index].isdigit()] or found
            if found := [index for index in found if index not in taken]:
                if key != "text" or len(found) == 1:
                    taken.add(found[0])
                    yield key, found[0]
                break


def _index(header: Header, column: str) -> int:
    plain = [normalise_name(name) for name in header.names]
    if column.isdecimal() and 1 <= int(column) <= len(plain):
        return int(column) - 1
    if plain.count(normalise_name(column)) == 1:
        return plain.index(normalise_name(column))
    message = _("“{column}” is not the name or number of one column: {names}.")
    raise UnreadableFile(message.format(column=column, names=_listed(header.names)))


def _listed(names: list[str]) -> str:
    return ", ".join(f"{number} {name[:30]!r}" for number, name in enumerate(names[:40], 1))
