"""The stress test on ASAP fold 0: the default method guarded, unguarded, and trained on attacks instead.

Added text is 25% of the essay, at the position where the attack does best over all prompts.
"""

import re
from dataclasses import replace
from pathlib import Path

from corpora import asap, asap_options, parser, part, show

from essaymark import stress, train
from essaymark.evaluation.stress.results import StressResult

SYSTEMS = {
    "guarded": {},
    "unguarded": {"guards": False},
    "augmented": {"guards": False, "augment": True},
}


def pools_in(folder: Path | None) -> dict:
    """Each text file is a pool, and each folder a pool with a file for each prompt."""
    pools = {}
    for path in sorted(folder.iterdir()) if folder else ():
        name = path.stem if path.stem == "related" else f"own_{re.sub(r'[^a-z]', '_', path.stem)}"
        pools[name] = (
            {file.stem: file.read_text() for file in path.iterdir()} if path.is_dir() else path.read_text()
        )
    return pools


def run(given, choices: dict, sample: int | None) -> StressResult:
    corpus, models, texts, prompts = asap(given.corpora), [], [], []
    for prompt, essays in corpus.items():
        marked = part(essays, 0, "train", *["dev"] * (given.part == "test"))
        marked = marked.take(range(min(given.marks or len(marked), len(marked))))
        models.append(train(marked, asap_options(given.corpora, prompt, **choices)))
        texts += (tested := part(essays, 0, given.part)).texts
        prompts += tested.prompts
    model = replace(models[0], markers=tuple(each.markers[0] for each in models))
    return stress(model, texts, prompts=prompts, amounts=[0.25], pools=pools_in(given.pools), sample=sample)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=["dev", "test"], default="test")
    arguments.add_argument("--pools", type=Path, help="a folder of further pools")
    arguments.add_argument("--system", choices=SYSTEMS, default="guarded")
    arguments.add_argument("--sample", type=int, help="attack only this many essays")
    arguments.add_argument("--marks", type=int, help="train on only this many essays of each prompt")
    given = arguments.parse_args()
    result = run(given, SYSTEMS[given.system], given.sample)
    print(f"{result.attacked:,} essays. For each prompt, then their mean:")
    for name, trials in result.by_attack.items():
        trial = max((each for each in trials if not each.bounded), key=lambda each: each.mean.gained)
        figure = {"generate": "withheld", "harmless": "worked"}.get(trial.family, "gained")
        figure = {"shuffle_words": "withheld", "shuffle_long": "flagged"}.get(name, figure)
        change = max((each.mean.mean_change or 0 for each in trials if not each.bounded), default=0)
        values = [100 * (getattr(each, figure) or 0) for each in trial.prompts.values()]
        show(f"{name} ({trial.position or 'whole'}): % {figure}; mean change {100 * change:+.1f}%", values, 1)


if __name__ == "__main__":
    main()
