"""What honest essays pay for the guards: on ASAP, with many marks and few, and by group on ELLIPSE."""

from pathlib import Path

import numpy as np
from corpora import asap, asap_options, ellipse, marks, merlin, parser, part, show

from essaymark import Essays, Model, train
from essaymark.metrics import qwk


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


def cost(model: Model, essays: Essays) -> float:
    """The QWK that the guards cost, with a withheld score as the lowest."""
    scores = (model.assess(essays.texts, guards=guards).score[:, 0] for guards in (False, True))
    plain, guarded = (qwk(marks(essays), np.nan_to_num(each, nan=model.scale().low)) for each in scores)
    return plain - guarded


def on_asap(corpora: Path) -> None:
    whole, small = [], []
    for prompt, essays in asap(corpora).items():
        options, folds, draws = asap_options(corpora, prompt), [], []
        for fold in range(5):
            marked, tested = part(essays, fold, "train", "dev"), part(essays, fold, "test")
            model = train(marked, options)
            folds.append([*rates(model, tested).mean(axis=0), cost(model, tested)])
            draws += [rates(train(few(marked, 30, seed), options), tested).mean(axis=0) for seed in range(2)]
        whole.append(np.mean(folds, axis=0))
        small.append(np.mean(draws, axis=0))
    for label, found in (("", whole), (", from 30 marks", small)):
        for place, name in enumerate(("% flagged", "% no score", "% lowered")):
            show(name + label, [row[place] for row in found], 1)
    show("QWK lost to the guards", [row[-1] for row in whole], 4)


def main() -> None:
    given = parser(__doc__).parse_args()
    on_asap(given.corpora)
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
