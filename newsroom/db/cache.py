"""The cache that web servers share. It only holds counts, so logins and the API outlast Redis."""

from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError


def _or_local(name: str) -> Any:
    def method(self: "SharedCache", *args: Any, **options: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *args, **options)
        except RedisError:
            return getattr(LocMemCache(__name__, {}), name)(*args, **options)

    return method


class SharedCache(RedisCache):
    """While Redis is away, each process counts for itself."""

    add, get, set, incr, delete = map(_or_local, ("add", "get", "set", "incr", "delete"))
