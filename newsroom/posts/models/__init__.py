from newsroom.posts.models.annotation import Annotation
from newsroom.posts.models.count import Counted, HourlyCount
from newsroom.posts.models.post import Lane, Post
from newsroom.posts.models.search import SearchEntry
from newsroom.posts.models.traces import Alias, CountedRepost, Tombstone

__all__ = [
    "Alias",
    "Annotation",
    "Counted",
    "CountedRepost",
    "HourlyCount",
    "Lane",
    "Post",
    "SearchEntry",
    "Tombstone",
]
