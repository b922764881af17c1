"""Which GPUs have a builtin, an instruction or a modifier."""

import re
from functools import cache
from typing import Literal, NamedTuple

from ...tables import table

Kind = Literal["builtin", "instruction", "modifier"]
_ENCODING = re.compile(r"_(e32|e64|e64_dpp|dpp|sdwa)$")


class Feature(NamedTuple):
    """Something that only some GPUs have."""

    name: str
    gpus: tuple[str, ...]

    def is_lacking_on(self, gpu: str) -> bool:
        """False for a GPU that the table does not know."""
        model = _asked_models().get(gpu)
        return model is not None and model not in self.gpus


def feature(kind: Kind, name: str) -> Feature | None:
    """None if every GPU has it, or if the compiler does not know it. A modifier is named as in `global:glc`."""
    gpus = _gpus_by_name(kind).get(_ENCODING.sub("", name) if kind == "instruction" else name)
    return Feature(name.rpartition(":")[2], gpus) if gpus else None


@cache
def _gpus_by_name(kind: Kind) -> dict[str, tuple[str, ...]]:
    rows = table("gpu_support")[kind]
    return {name: tuple(row["gpus"].split()) for row in rows for name in row["names"].split()}


@cache
def _asked_models() -> dict[str, str]:
    """For each known GPU, the model with its instruction set that the compiler was asked about."""
    asked = table("gpu_support")["asked"].split()
    models = {gpu: gpu for gpu in asked}
    for generation in table("gpu_generations").values():
        [model] = set(asked).intersection(generation["models"])
        models |= dict.fromkeys(generation.get("alike", generation["models"]), model)
    return models
