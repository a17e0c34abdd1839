"""The feature families, which `model.without_families` can switch off."""

from typing import Literal, get_args

Family = Literal["words", "pairs", "shape", "header", "routing", "spelling"]
FAMILIES: tuple[Family, ...] = get_args(Family)
