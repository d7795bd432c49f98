"""Why a list is empty."""

from dataclasses import replace
from enum import StrEnum, auto

from newsroom.desk.selection import Order, Selection, Show
from newsroom.posts.models import Lane, Post


class Cause(StrEnum):
    """`desk/empty.html` has words for each."""

    NO_POSTS = auto()
    PAST_THE_END = auto()
    NO_DISPUTES = auto()
    QUIET_PERIOD = auto()
    SCORING = auto()
    ALL_REVIEWED = auto()
    NONE_REVIEWED = auto()
    NO_MATCH = auto()


def why_empty(selection: Selection, page: int) -> Cause:
    if selection.show == Show.DISPUTED and page == 1:
        return Cause.NO_DISPUTES
    if not Post.objects.present().exists():
        return Cause.NO_POSTS
    if page > 1:
        return Cause.PAST_THE_END
    if not Selection(hours=selection.hours, with_muted=True).posts().exists():
        return Cause.QUIET_PERIOD
    if selection.order == Order.SCORE and Post.objects.filter(lane__lt=Lane.RESCORE).exists():
        return Cause.SCORING
    by_verdicts = {Show.OPEN.value: Cause.ALL_REVIEWED, Show.REVIEWED.value: Cause.NONE_REVIEWED}
    if selection.show in by_verdicts and replace(selection, show=Show.ALL).posts().first():
        return by_verdicts[selection.show]
    return Cause.NO_MATCH
