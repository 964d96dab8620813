"""How often a batch is said to have drifted, when it has and when it has not.

Models learn from some of a corpus's essays, and batches are drawn from the rest. ASAP's eight prompts have a
model each; ELLIPSE's prompts share one. Each cell is the percentage of batches, averaged over the models.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from corpora import asap, ellipse, merlin, parser

from essaymark import Essays, Model, train
from essaymark.drift import Watch
from essaymark.essays.marks import read_marks
from essaymark.results import prompts_in

MARKS = (30, 500)
SIZES = (30, 100, 400)
DRAWS = 50
POOL = 600  # unseen essays for each model


def batches(unseen: Essays, others: dict[str, Essays]) -> Iterator[tuple[str, Essays]]:
    marks = read_marks(unseen, next(iter(unseen.marks))).values
    order = np.argsort(marks, kind="stable").tolist()
    yield "Unseen essays of the same kind", unseen
    yield (
        "Cut to 70% of their length",
        replace(unseen, texts=[text[: len(text) * 7 // 10] for text in unseen.texts]),
    )
    yield "The weaker half", unseen.take(order[: len(order) // 2])
    yield "The stronger half", unseen.take(order[len(order) // 2 :])
    for name, other in others.items():
        count = min(len(unseen), max(SIZES))
        yield name, replace(unseen.take(range(count)), texts=other.texts[:count])


def alarms(model: Model, essays: Essays, random: np.random.Generator) -> list[float]:
    found, lengths = (
        model.assess(essays.texts, essays.prompts),
        np.array([len(text) for text in essays.texts]),
    )

    def alarm(size: int) -> bool:
        rows, watch = random.permutation(len(essays))[:size], Watch(model)
        for prompt, own in prompts_in(essays.take(rows), slice(0, len(rows))).items():
            watch.add(prompt, lengths[rows[own]], found.raw[rows[own]], found.flag_bits[rows[own]])
        return bool(watch.findings())

    return [100 * np.mean([alarm(size) for _ in range(DRAWS)]) for size in SIZES]


def main() -> None:
    corpora = parser(__doc__).parse_args().corpora
    sets = {**asap(corpora), "ellipse": ellipse(corpora), "merlin": merlin(corpora)}
    random, found = np.random.default_rng(0), defaultdict(lambda: defaultdict(list))
    for name, essays in sets.items():
        # Prompts 3 to 6 are all short answers about a passage, and 1 and 2 both persuasive essays.
        near = {"1": "2", "2": "1", "3": "4", "4": "3", "5": "6", "6": "5", "7": "8", "8": "7"}.get(name)
        others = {"The most similar ASAP prompt": sets[near]} if near else {}
        others["Another corpus"] = sets["ellipse" if near else "2"]
        for marks in MARKS:
            order = random.permutation(len(essays)).tolist()
            marked, unseen = essays.take(order[:marks]), essays.take(order[marks : marks + POOL])
            if marks < 100:  # too few to spread over many prompts
                marked, unseen = replace(marked, prompts=None), replace(unseen, prompts=None)
            model = train(marked)
            for kind, batch in batches(unseen, others):
                found[kind][marks].append(alarms(model, batch, random))
    print(f"| Batch | {' | '.join(f'{marks} marks, {size} essays' for marks in MARKS for size in SIZES)} |")
    for kind, by_marks in found.items():
        cells = np.concatenate([np.mean(by_marks[marks], axis=0) for marks in MARKS])
        print(f"| {kind} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
