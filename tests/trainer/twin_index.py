"""Finding twins among sketches in memory, by the keys that the daemon's index uses."""

from collections import defaultdict

from hamkeep.trainer.checks.near_duplicates import are_twins, search_keys


class TwinIndex:
    def __init__(self, sketches):
        self._sketches = sketches
        self._by_key = defaultdict(list)
        for name, body in sketches.items():
            for key in search_keys(body):
                self._by_key[key].append(name)

    def find(self, new):
        candidates = {name for key in search_keys(new) for name in self._by_key.get(key, ())}
        return sorted(name for name in candidates if are_twins(new, self._sketches[name]))
