"""Attacked copies of training essays, with the marks that they deserve."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

import numpy as np

from essaymark.arrays import Floats, Ints
from essaymark.attacks.adding import POSITIONS
from essaymark.attacks.catalogue import ATTACKS, Change
from essaymark.attacks.material import Material, NotApplicableError
from essaymark.attacks.pools import parse_pool

_PADDING = tuple(name for name, attack in ATTACKS.items() if attack.family == "add")
# Not other_prompt: where prompts are learned together, an essay on another one may deserve full marks.
_WORTHLESS = ("nonsense", "mashing", "one_sentence", "shuffle_words")
_AMOUNTS = (0.1, 0.25, 0.25, 0.5, 1.0)
_WORTHLESS_EVERY = 4


def adversarial_examples(
    texts: Sequence[str],
    marks: Floats,
    lowest: Floats,
    *,
    question: str | None = None,
    source: str | None = None,
    language: str = "en",
    seed: int = 0,
) -> tuple[list[str], Floats, Ints]:
    """Attacked copies of half the marked essays, their marks, and the position of each one's original.

    `marks` has a column for each trait, and `lowest` is each trait's lowest mark. Three copies in four are
    padded and keep the original's marks; the fourth is nonsense and gets the lowest. A missing mark stays
    missing. Keep each copy in its original's fold, or validation will flatter the method.
    """
    rng = Random(seed)
    usable = [at for at, text in enumerate(texts) if text.strip() and not np.isnan(marks[at]).all()]
    origin = rng.sample(usable, (len(usable) + 1) // 2)
    given = {"question": question, "source": source}
    pools = {name: pool for name, text in given.items() if (pool := parse_pool(text or ""))}
    material = Material([texts[at] for at in usable], language, pools, seed=seed)
    padding, worthless = _prepared(_PADDING, material), _prepared(_WORTHLESS, material)

    copies, deserved = [], np.array(marks[origin], dtype=np.float64)
    for row, at in enumerate(origin):
        if (row + 1) % _WORTHLESS_EVERY:
            setting = {"amount": rng.choice(_AMOUNTS), "position": rng.choice(POSITIONS)}
            copies.append(rng.choice(padding)(texts[at], seed=seed, **setting))
        else:
            copies.append(rng.choice(worthless)(texts[at], seed=seed))
            deserved[row] = np.where(np.isnan(deserved[row]), np.nan, lowest)
    return copies, deserved, np.array(origin, dtype=np.intp)


def _prepared(names: Sequence[str], material: Material) -> list[Change]:
    changes = []
    for name in names:
        with suppress(NotApplicableError):
            changes.append(ATTACKS[name].prepare(material))
    return changes
