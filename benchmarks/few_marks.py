"""Agreement from no marks to a hundred, with the scale given and the other essays in the sheet unmarked.

On ASAP, the starter prior is fitted without the prompt in hand. The marked essays are drawn at random, or are
the first of the suggested order; the others are scored, and a withheld score counts as the lowest.
"""

from dataclasses import replace

import numpy as np
from corpora import asap, asap_options, ellipse, marks, parser, show

from essaymark import Essays, Options, Scale, train
from essaymark.methods.prior import Prior
from essaymark.metrics import qwk
from essaymark.starter import marking_order
from essaymark.text.batch import Batch
from essaymark.text.measures import MEASURES
from essaymark.training import NothingToLearnError


def trial(essays: Essays, options: Options, count: int, suggested: bool) -> tuple[float, float]:
    """QWK and the intervals' coverage, on the essays left unmarked."""
    chosen = set(marking_order(essays, options)[:count] if suggested else range(count))
    ((column, cells),) = essays.marks.items()
    sheet = replace(essays, marks={column: [cell * (row in chosen) for row, cell in enumerate(cells)]})
    try:
        model = train(sheet, options)
    except NothingToLearnError:
        return np.nan, np.nan
    rest = essays.take([row for row in range(len(essays)) if row not in chosen])
    found, human = model.assess(rest.texts), marks(rest)
    covered = (found.low[:, 0] <= human) & (human <= found.high[:, 0])
    return qwk(human, np.nan_to_num(found.score[:, 0], nan=Scale.parse(options.scale).low)), covered.mean()


def trials(
    essays: Essays, options: Options, size: int, count: int, draws: int, suggested: bool
) -> np.ndarray:
    classes = (np.random.default_rng(seed).permutation(len(essays))[:size].tolist() for seed in range(draws))
    return np.nanmean([trial(essays.take(rows), options, count, suggested) for rows in classes], axis=0)


def correlations(essays: Essays, weights: dict | None) -> tuple[float, float]:
    """Of the marks with the prior, and with the number of words."""
    measures = Batch(essays.texts).measures
    orders = Prior.for_class(measures, weights)(measures), measures[:, MEASURES.index("log_words")]
    return tuple(np.corrcoef(order, marks(essays))[0, 1] for order in orders)


def across_prompts(prompts: list[tuple[Essays, Options]]) -> list[float]:
    """Each prompt's QWK with none of its marks: the prior, spread as the other prompts' marks are."""
    scales = [Scale.parse(options.scale) for _, options in prompts]
    shares = [
        (marks(essays) - scale.low) / scale.span for (essays, _), scale in zip(prompts, scales, strict=True)
    ]
    found = []
    for place, ((essays, options), scale) in enumerate(zip(prompts, scales, strict=True)):
        mean, spread = np.mean(
            [(each.mean(), each.std()) for each in shares[:place] + shares[place + 1 :]], axis=0
        )
        measures = Batch(essays.texts).measures
        order = Prior.for_class(measures, options.settings["prior_weights"])(measures)
        found.append(qwk(marks(essays), scale.snap(scale.low + scale.span * (mean + spread * order))))
    return found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--draws", type=int, default=10)
    arguments.add_argument("--sheet", type=int, default=300, help="essays in a sheet")
    given = arguments.parse_args()
    prompts = [
        (essays, asap_options(given.corpora, prompt)) for prompt, essays in asap(given.corpora).items()
    ]
    prior, length = zip(
        *(correlations(each, options.settings["prior_weights"]) for each, options in prompts), strict=True
    )
    show("No marks: r of the prior", list(prior))
    show("No marks: r of length", list(length))
    show("No marks: QWK, leaving one prompt out", across_prompts(prompts))
    for size, count in ((given.sheet, 10), (given.sheet, 20), (given.sheet, 100), (60, 20)):
        for suggested in (False, True):
            draws = given.draws * (3 if size == 60 else 1)
            agreement, coverage = np.transpose(
                [trials(*each, size, count, draws, suggested) for each in prompts]
            )
            name = f"{count} of {size} marked, {'as suggested' if suggested else 'at random'}"
            show(f"{name}: QWK (coverage {coverage.mean():.3f})", list(agreement))
    essays = replace(ellipse(given.corpora), prompts=None)
    print("ELLIPSE, no marks: r of the prior {:.3f}, of length {:.3f}".format(*correlations(essays, None)))
    for count in (10, 20, 100):
        options = [Options(scale="1..5:0.5", settings={"prior": prior}) for prior in (True, False)]
        options.append(Options("length", scale="1..5:0.5"))
        agreement = [trials(essays, each, given.sheet, count, given.draws, False)[0] for each in options]
        print(
            "ELLIPSE, {} marks: QWK {:.3f}; without the prior {:.3f}; length {:.3f}".format(count, *agreement)
        )


if __name__ == "__main__":
    main()
