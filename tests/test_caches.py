"""A cache gives back what it was given, and stays small."""

from wms_symbolic.caches import Cache


def test_a_cache_has_the_last_result_and_never_grows_far_beyond_its_limit():
    cache = Cache(3)
    for key in range(20):
        assert cache.keep(key, -key) == cache[key] == -key
        assert min(key, 1) <= len(cache) <= 4
