"""The reader for each kind of source, and the one-off calls that pages make with one."""

import asyncio
from collections.abc import Awaitable, Callable

from asgiref.sync import async_to_sync

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.live.bluesky import BlueskyReader
from newsroom.sources.live.buffer import clean_detail
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.feeds import FeedReader
from newsroom.sources.live.jma import JmaReader
from newsroom.sources.live.mastodon import MastodonReader
from newsroom.sources.live.misskey import MisskeyReader
from newsroom.sources.live.reader import Reader
from newsroom.sources.live.x.search import SearchReader
from newsroom.sources.live.x.stream import StreamReader
from newsroom.sources.models import Source, SourceKind, SourceProblem

TIMEOUT_SECONDS = 20  # someone is waiting for the page

READERS: dict[str, type[Reader]] = {
    SourceKind.BLUESKY: BlueskyReader,
    SourceKind.MASTODON: MastodonReader,
    SourceKind.MISSKEY: MisskeyReader,
    SourceKind.X_STREAM: StreamReader,
    SourceKind.X_SEARCH: SearchReader,
    SourceKind.JMA: JmaReader,
    SourceKind.OFFICIAL_FEED: FeedReader,
    SourceKind.NEWS_FEED: FeedReader,
}


def try_source(source: Source) -> SourceError | None:
    """What would keep the source from being read, if anything."""
    reader = READERS[source.kind](source)
    return async_to_sync(_call_with_timeout)(reader, reader.probe)


def delete_account_rules(source: Source) -> SourceError | None:
    """Take a stream's rules off its X account."""
    reader = StreamReader(source)
    return async_to_sync(_call_with_timeout)(reader, lambda: reader.sync_rules([]))


async def _call_with_timeout(
    reader: Reader, call: Callable[[], Awaitable[object]]
) -> SourceError | None:
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await call()
    except TimeoutError:
        return SourceError(SourceProblem.UNREACHABLE)
    except InvalidPost:
        return SourceError(SourceProblem.WRONG_ADDRESS)
    except SourceError as failure:
        return SourceError(failure.problem, clean_detail(reader.client.redact(failure.detail)))
    finally:
        await reader.client.close()
    return None
