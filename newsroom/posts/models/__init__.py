from newsroom.posts.models.annotation import Annotation
from newsroom.posts.models.correction import Correction
from newsroom.posts.models.count import Counted, HourlyCount
from newsroom.posts.models.external_ids import Alias, CountedRepost, FormerId, Tombstone
from newsroom.posts.models.post import Lane, Post, SearchEntry

__all__ = [
    "Alias",
    "Annotation",
    "Correction",
    "Counted",
    "CountedRepost",
    "FormerId",
    "HourlyCount",
    "Lane",
    "Post",
    "SearchEntry",
    "Tombstone",
]
