"""The names under which tables and JSON hold the fields of a post."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from newsroom.formats.budget import spend

MAX_NAME_LENGTH = 200  # compared of a name; normalising can take quadratic time

# Likeliest first, as `normalise_name` spells them; `author.userName` in JSON is `authorusername`.
# A `|` separates ranks: names of one rank are equally good, which for the text means that someone
# has to choose. A column goes to the first field that wants it.
_NAMES = {
    "text": "fulltext | text | 本文 ツイート本文 ポスト本文 投稿本文 投稿内容 ツイート内容"
    " ポスト内容 tweettext posttext rawcontent recordtext tweetcontent postcontent"
    " | tweet content body 内容 テキスト 投稿文 | ツイート ポスト 投稿 つぶやき message メッセージ",
    "id": "idstr tweetid postid statusid ツイートid ポストid 投稿id | id",
    "network": "network",
    "created_at": "createdat recordcreatedat 投稿日時 ツイート日時 ポスト日時 | 日時 作成日時"
    " datetime timestamp postedat publishedat published tweetcreatedat tweetdate postdate created"
    " timeparsed creationtime 発信日時 | 投稿日 日付 年月日 date 投稿日付 発信日 月日 日にち"
    " | 受付日時 受信日時 発生日時 通報日時 覚知日時 発見日時 確認日時 記録日時 タイムスタンプ"
    " | 受付日 受信日 発生日 通報日 確認日 | 投稿時間 投稿時刻 時間 時刻 time",
    "unix_time": "unixtimestamp unixtime timestampunix timestampms epoch epochtime createdatunix"
    " createdatepoch createdtimestamp unix時間 unix時刻 | timestamp",
    # Where the date has a column of its own.
    "clock": "投稿時刻 投稿時間 発信時刻 時刻 時間 time | 受付時刻 受付時間 受信時刻"
    " 発生時刻 通報時刻 確認時刻",
    # Where a sheet has a column for each part.
    "year": "年 year",
    "month": "月 month",
    "day": "日 day",
    "hour": "時 hour",
    "minute": "分 minute",
    "author": "author | authorusername authorscreenname screenname userscreenname userusername"
    " userhandle accountacct acct fromusername fromuser スクリーンネーム スクリーン名"
    " | handle | username アカウント名 ユーザー名 ユーザ名"
    " | 投稿者 投稿者名 アカウント user 発信者 authordid",
    # A handle in some sheets, and a number in others.
    "account": "ユーザーid ユーザid アカウントid 投稿者id アカウント",
    "author_handle": "authorhandle",
    "author_name": "authorname authorfullname authordisplayname displayname userdisplayname"
    " accountdisplayname fromuserrealname 表示名 | name 名前 | username ユーザー名 ユーザ名"
    " アカウント名 投稿者名 投稿者",
    "author_created_at": "authorcreatedat usercreatedat accountcreatedat usercreated",
    "author_location": "authorlocation userlocation profilelocation accountlocation"
    " プロフィールの場所 プロフィール所在地 居住地",
    "url": "投稿url ツイートurl ポストurl ツイートの固定リンク ポストの固定リンク 投稿リンク"
    " permalink tweeturl posturl postlink tweetlink tweetpermalink statusurl permanenturl"
    " | url | link リンク uri リンク先 元url | xurl twitterurl blueskyurl mastodonurl misskeyurl"
    " snsurl noteurl tooturl 投稿のurl 投稿へのリンク 元投稿url 元の投稿 出典url 出典",
    "reply_to": "replyto | inreplytostatusidstr | inreplytostatusid inreplytotweetid inreplytoid"
    " inreplyto replyid replytostatusid replytoid referencedtweetsrepliedtoid"
    " recordreplyparenturi 返信先id 返信先url 返信先 返信元 リプライ先",
    "quote_of": "quotedstatusidstr | quotedstatusid quotedtweetid quotedstatus quoteid quoteurl"
    " referencedtweetsquotedid 引用元",
    "repost_of": "retweetedstatusid retweetedtweetid retweetstatusid retweetedstatus"
    " referencedtweetsretweetedid",
    "repost_or_quote_of": "retweetorquoteid",
    "repost_author": "retweetscreenname retweetedusername retweetedtweetuserusername",
    "original_created_at": "retweetedstatustimestamp retweetcreatedat retweetedtweetdate",
    "media": "extendedentitiesmedia attachmentsmedia mediaattachments | media | mediaurls mediaurl"
    " images imageurl imageurls photos photourl attachments 画像url メディアurl 写真url"
    " | image photo 画像 写真 メディア 添付 添付画像 | entitiesmedia entitiesstr",
    "videos": "videourl videourls videos 動画url | video 動画",
    "sensitive": "sensitive possiblysensitive issensitive sensitivecontent センシティブ",
    "visibility": "visibility 公開範囲 公開設定",
    "protected": "protected isprotected authorprotected userprotected private isprivate"
    " authorisprivate userisprivate 非公開 鍵アカウント 鍵",
    "recipient": "recipientid recipientscreenname dmconversationid",
    "lat": "lat latitude 緯度",
    "lon": "lon lng longitude 経度",
    "repost_count": "repostcount retweetcount retweetscount publicmetricsretweetcount reblogscount"
    " renotecount リポスト数 リツイート数 rt数 | reposts retweets リポスト リツイート",
    "source": "source",
    "received_at": "receivedat",
    "deleted_at": "deletedat",
    "label": "label ラベル",
    "category": "category",
    "reason": "reason",
}
KEYS = tuple(_NAMES)
_RANKS = {key: [set(rank.split()) for rank in names.split("|")] for key, names in _NAMES.items()}
KNOWN_NAMES = {name for ranks in _RANKS.values() for rank in ranks for name in rank}
ONLY_HEADINGS = set().union(*_RANKS["text"][:3])  # nobody would post just one of these words

_ZONE = re.compile(r"(?<=.)(?:utc|gmt|jst|日本時間)$")


def normalise_name(name: str) -> str:
    """Without the zone that may end the name of a time."""
    spend()
    return _split_name(name[:MAX_NAME_LENGTH])[0]


def zone_in_name(name: str) -> str:
    """As in `Date (UTC)`."""
    zone = _split_name(name[:MAX_NAME_LENGTH])[1]
    return zone and ("UTC" if zone in ("utc", "gmt") else "Asia/Tokyo")


@lru_cache(maxsize=2**12)
def _split_name(name: str) -> tuple[str, str]:
    plain = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
    zone = _ZONE.search(plain)
    return (plain[: zone.start()], zone[0]) if zone else (plain, "")


def recognised(names: Sequence[str], examples: Sequence[str] = ()) -> Iterator[tuple[str, int]]:
    """Each field, with the index of its name. With `examples`, two text columns give neither."""
    plain = [normalise_name(name) for name in names]
    taken: set[int] = set()
    for key, ranks in _RANKS.items():
        for rank in ranks:
            found = [index for index, name in enumerate(plain) if name in rank]
            if key == "text" and examples:  # ツイート may as well be a count
                found = [index for index in found if not examples[index].isdigit()] or found
            if found := [index for index in found if index not in taken]:
                if key != "text" or len(found) == 1 or not examples:
                    taken.add(found[0])
                    yield key, found[0]
                break
