"""What honest essays pay for the guards: with few marks on ASAP, and for each group of ELLIPSE's writers."""

import numpy as np
from corpora import asap, asap_options, ellipse, marks, merlin, parser, part, show

from essaymark import Essays, Model, train


def rates(model: Model, essays: Essays) -> np.ndarray:
    """A row per essay: whether it is flagged, loses its score, and is lowered by 5% of the scale or more."""
    guarded, plain = (model.assess(essays.texts, essays.prompts, guards=guards) for guards in (True, False))
    span = model.markers[0].calibrations[0].scale.span
    lowered = plain.score[:, 0] - guarded.score[:, 0] >= 0.05 * span - 1e-9
    return 100.0 * np.column_stack([guarded.flag_bits != 0, np.isnan(guarded.score[:, 0]), lowered])


def few(essays: Essays, count: int, seed: int) -> Essays:
    return essays.take(np.random.default_rng(seed).permutation(len(essays))[:count].tolist())


def cross_validated(essays: Essays) -> np.ndarray:
    found, folds = np.zeros((len(essays), 3)), np.arange(len(essays)) % 5
    for fold in range(5):
        model = train(essays.take(np.flatnonzero(folds != fold).tolist()))
        found[folds == fold] = rates(model, essays.take(np.flatnonzero(folds == fold).tolist()))
    return found


def show_group(name: str, found: np.ndarray) -> None:
    print(
        f"| {name} | {len(found):,} | {' | '.join(f'{rate:.1f}' for rate in found.mean(axis=0))} |",
        flush=True,
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=["dev", "test"], default="test")
    given = arguments.parse_args()
    by_prompt = []
    for prompt, essays in asap(given.corpora).items():
        options, tested = asap_options(given.corpora, prompt), part(essays, 0, given.part)
        models = [train(few(part(essays, 0, "train"), 30, seed), options) for seed in range(10)]
        by_prompt.append(np.mean([rates(model, tested).mean(axis=0) for model in models], axis=0))
    for name, values in zip(("flagged", "no score", "lowered"), np.transpose(by_prompt), strict=True):
        show(f"ASAP, 30 marks: % {name}", list(values), 1)

    print("\n| Essays | Count | % flagged | % no score | % lowered |")
    essays = ellipse(given.corpora)
    found, level = cross_validated(essays), marks(essays)
    show_group("ELLIPSE", found)
    for cells in essays.extra.values():
        for group, count in zip(*np.unique(cells, return_counts=True), strict=True):
            if count >= 100:
                show_group(group, found[np.array(cells) == group])
    for low, high in ((1, 2), (2.5, 3), (3.5, 3.5), (4, 5)):
        show_group(f"Marked {low} to {high}", found[(level >= low) & (level <= high)])
    small = []
    for rows in sorted(essays.by_prompt().values(), key=len)[-12:]:
        small.append(rates(train(essays.take(rows[:30])), essays.take(rows[30:])))
    show_group("ELLIPSE, 30 marks on each of its 12 largest prompts", np.vstack(small))
    show_group("MERLIN", cross_validated(merlin(given.corpora)))


if __name__ == "__main__":
    main()
