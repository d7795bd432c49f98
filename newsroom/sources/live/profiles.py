"""Giving Bluesky's authors their handles, names and ages, which Jetstream does not carry."""

import logging
import time
from contextlib import suppress
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import transaction
from django.db.models import Q

from newsroom.incidents.models import Report
from newsroom.incidents.queue import group_judged
from newsroom.posts.fetching import lock_stored
from newsroom.posts.incoming import MAX_NAME_LENGTH, InvalidPost, is_plausible_time
from newsroom.posts.models import Post
from newsroom.posts.storing import storable
from newsroom.sources.live import errors
from newsroom.sources.live.errors import Backoff, SourceError
from newsroom.sources.live.reader import Reader
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks.bluesky import DID, NETWORK
from newsroom.sources.networks.record import Record
from newsroom.web.pushing import Topic, announce

BATCH_SIZE = 25  # the most that the service takes
ROUND_SECONDS = 2.0
NEWEST = 1_000  # leads, and as many posts in incidents
KEPT_SECONDS = 6 * 3_600
MISSING_SECONDS = 600  # a new account takes a moment to be listed

Profile = dict[str, Any]  # columns of `Post`
logger = logging.getLogger(__name__)


class ProfileFinder:
    """Runs beside a reader, whose posts never wait for it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._cache: dict[str, tuple[float, Profile | None]] = {}  # by DID, with when it expires

    async def run(self) -> None:
        backoff = Backoff(self._reader.policy)
        while True:
            try:
                await self._name_authors()
                backoff, pause = Backoff(self._reader.policy), ROUND_SECONDS
            except SourceError as failure:
                self._reader.buffer.record_problem(SourceProblem.NO_PROFILES, failure.detail)
                pause = backoff.delay_after(failure)
            except Exception:
                logger.exception("Bluesky's authors could not be named")
                pause = backoff.delay_after(SourceError(SourceProblem.INTERNAL))
            await errors.wait(pause)

    async def _name_authors(self) -> None:
        now = time.monotonic()
        self._cache = {did: entry for did, entry in self._cache.items() if entry[0] > now}
        unnamed = await sync_to_async(_unnamed_authors)()
        await self._apply_cached(unnamed)
        unknown = [did for did in unnamed if did not in self._cache]
        for start in range(0, len(unknown), BATCH_SIZE):
            batch = unknown[start : start + BATCH_SIZE]
            found = await self._fetch(batch)
            for did in batch:
                lifetime = KEPT_SECONDS if did in found else MISSING_SECONDS
                self._cache[did] = (now + lifetime, found.get(did))
            await self._apply_cached(batch)

    async def _apply_cached(self, dids: list[str]) -> None:
        known = {did: self._cache[did][1] for did in dids if did in self._cache}
        if profiles := {did: profile for did, profile in known.items() if profile}:
            await sync_to_async(_save)(profiles)

    async def _fetch(self, dids: list[str]) -> dict[str, Profile]:
        address = f"{settings.BLUESKY_API_URL}/xrpc/app.bsky.actor.getProfiles"
        match await self._reader.client.call("GET", address, params={"actors": dids}):
            case {"profiles": list(profiles)}:
                found = {}
                for profile in profiles:
                    with suppress(InvalidPost):
                        found[Record(profile).id("did")] = _columns(Record(profile))
                return found
        raise SourceError(SourceProblem.WRONG_ADDRESS)


def _columns(profile: Record) -> Profile:
    handle, created_at = profile.id("handle"), None
    with suppress(InvalidPost):  # some old accounts give the year 1
        created_at = profile.time("createdAt")
    if handle == "handle.invalid":  # its domain no longer vouches for it
        handle = profile.id("did")
    return {
        "author_handle": storable(handle[:MAX_NAME_LENGTH]),
        "author_name": storable(profile.text("displayName").strip()[:MAX_NAME_LENGTH]),
        "author_created_at": created_at if created_at and is_plausible_time(created_at) else None,
    }


def _unnamed_authors() -> list[str]:
    """Of the latest leads and the latest posts in incidents, newest first."""
    leads = Post.objects.filter(lead=True).order_by("-received_at").values("id")[:NEWEST]
    reports = Report.objects.order_by("-pk").values("post")[:NEWEST]
    # Not a plain comparison, for which SQLite would walk every post from the network.
    unnamed = Post.objects.filter(
        Q(id__in=leads) | Q(id__in=reports),
        network__iexact=NETWORK,
        author_handle="",
        author__regex=f"^{DID}$",
    )
    return list(dict.fromkeys(unnamed.order_by("-id").values_list("author", flat=True)))


@transaction.atomic
def _save(profiles: dict[str, Profile]) -> None:
    """On all their posts. An account's age and mark bear on its incidents, so those are redone."""
    unnamed = Post.objects.filter(author__in=profiles, author_handle="", network__iexact=NETWORK)
    ids = lock_stored(list(unnamed.values_list("id", flat=True)))
    for did, profile in profiles.items():
        unnamed.filter(author=did).update(**profile)
    group_judged(ids)
    announce(Topic.POSTS)
