"""Pairs a name of CUDA's with one of HIP's: by its spelling, and by what kind of thing it is."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path

HINTS = tomllib.loads((Path(__file__).parent / "hints.toml").read_text())


def _stem(name):
    return re.sub(r"(_t|_enum|_v\d)+$", "", name).replace("_", "").lower()


class Matcher:
    def __init__(self, hip):
        self._hip = hip
        self._by_stem = defaultdict(list)
        for name in sorted(hip):
            # HIP_ERROR_INVALID_VALUE and its kin are in an enum of their own, which is no hipError_t.
            if not re.match("HIP_(SUCCESS|ERROR_)", name):
                self._by_stem[_stem(name)].append(name)

    def candidates(self, name, declared):
        """The likeliest first."""
        base = re.sub(r"_v\d(?=(_64)?$)", "", name)
        if base in HINTS["unrelated"]:
            return []
        if plain := HINTS["irregular"].get(base):
            return [plain] if plain in self._hip else []
        spellings = [re.sub(old, new, base) for old, new in HINTS["spellings"] if re.search(old, base)]
        ranked = [other for spelling in spellings for other in self._spelled_like(spelling)]
        return [other for other in dict.fromkeys(ranked) if self._hip[other].kind == declared.kind]

    def _spelled_like(self, spelling):
        """The very spelling first, then those that end in `_t`."""
        return sorted(self._by_stem[_stem(spelling)], key=lambda name: (name != spelling, not name.endswith("_t")))

    def as_tag(self, name):
        """People write `struct cudaGraphicsResource`, which a typedef cannot stand in."""
        return self._hip[name].tag or name
