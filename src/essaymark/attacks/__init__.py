"""Ways to bluff an essay scorer, as seeded functions of plain text."""

from essaymark.attacks.adding import POSITIONS, add_text
from essaymark.attacks.pools import Pool, built_in_pool, parse_pool

__all__ = ["POSITIONS", "Pool", "add_text", "built_in_pool", "parse_pool"]
