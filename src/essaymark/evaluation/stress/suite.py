"""Which attacks to make, at which amounts and positions, on which essays."""

from collections.abc import Collection, Sequence
from itertools import chain, zip_longest
from random import Random

from essaymark.attacks.adding import MOST_ADDED, check_position
from essaymark.attacks.catalogue import ATTACKS, FAMILIES, Attack, pool_attack
from essaymark.attacks.pieces import check_amount
from essaymark.errors import EssaymarkError, listed
from essaymark.evaluation.stress.results import Setting

AMOUNTS = (0.05, 0.10, 0.15, 0.20, 0.25, 1.0)
USUAL_AMOUNT = 0.25


def choose_attacks(names: Sequence[str] | None, pools: Collection[str]) -> list[Attack]:
    """The attacks or families named, or all. A pool with a new name is an attack of its own."""
    known = dict(ATTACKS)
    for name in pools:
        if name in FAMILIES or (name in known and not known[name].takes_pool):
            takers = [attack.name for attack in ATTACKS.values() if attack.takes_pool]
            raise EssaymarkError(
                f"'{name}' takes no pool. Give it a new name, or one of {listed(takers, 20)}."
            )
        known.setdefault(name, pool_attack(name, f"Your pool '{name}'"))
    wanted = [names] if isinstance(names, str) else names or FAMILIES
    if unknown := [name for name in wanted if name not in known and name not in FAMILIES]:
        raise EssaymarkError(
            f"There is no attack '{unknown[0]}'. Give --attack a family ({listed(FAMILIES)}) or one of "
            f"{listed(list(known), len(known))}."
        )
    chosen = [attack for attack in known.values() if attack.name in wanted or attack.family in wanted]
    return sorted(chosen, key=lambda attack: FAMILIES.index(attack.family))


def check_settings(amounts: Sequence[float], positions: Sequence[str]) -> None:
    if not len(amounts) or not len(positions):
        raise EssaymarkError("Give at least one amount and one position.")
    for amount in amounts:
        check_amount(amount, MOST_ADDED)
    for position in positions:
        check_position(position)


def settings_of(
    attack: Attack, amounts: Sequence[float], positions: Sequence[str], full: bool
) -> list[Setting]:
    """Every amount at one position, and the other positions and bounded at the amount nearest 25%.

    `full` is every combination. Only unbounded adding goes to 100%: otherwise no essay would be left.
    """
    if not attack.has_amount:
        return [Setting()]
    amounts = sorted(set(amounts))
    if attack.family != "add":
        return [Setting(amount) for amount in amounts if amount < 1]
    usual = min(amounts, key=lambda amount: abs(amount - USUAL_AMOUNT))
    main = "end" if "end" in positions else positions[0]
    return [
        Setting(amount, position, bounded)
        for bounded in (False, True)
        for position in dict.fromkeys([main, *positions])
        for amount in amounts
        if (amount < 1 or not bounded) and (full or (amount != usual) + (position != main) + bounded <= 1)
    ]


def sample_evenly(by_prompt: dict[str, list[int]], size: int | None, seed: int) -> dict[str, list[int]]:
    """About `size` essays, shared evenly among the prompts. A larger sample begins with the smaller one."""
    shuffled = {prompt: Random(seed).sample(rows, len(rows)) for prompt, rows in by_prompt.items()}
    if size is None:
        return shuffled
    in_turn = [row for row in chain.from_iterable(zip_longest(*shuffled.values())) if row is not None]
    taken = set(in_turn[: max(size, len(by_prompt))])
    return {prompt: [row for row in rows if row in taken] for prompt, rows in shuffled.items()}
