"""How suspect each essay of a batch is, in each way. What is too much is for the limits to say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from essaymark.arrays import Bools, Floats, Ints, State, checked
from essaymark.guards import order, repeats, sense
from essaymark.guards.padding import find_strays
from essaymark.guards.runs import Runs, best_runs
from essaymark.guards.skeleton import Skeleton
from essaymark.guards.usage import Usage
from essaymark.text.batch import Batch, chunks
from essaymark.text.lookup import Lookup
from essaymark.text.measures import MEASURES, Neighbours, Standardiser

REFERENCES = 100
ENOUGH_PAIRS = 200  # essays; from so many, pairs of words show word salad by themselves


class Signs(NamedTuple):
    levels: dict[str, Floats]  # per essay; minus infinity where it is too short to judge
    sentences: dict[str, Bools]  # what some of those levels measure
    fillers: Bools  # per token
    runs: dict[str, Runs]
    topic: Floats


@dataclass(frozen=True)
class Norms:
    """What a prompt's essays are like."""

    usage: Usage
    originals: Ints  # the runs of three words in the question and source
    order_weights: Floats
    standardiser: Standardiser
    references: Floats  # the measures of some marked essays
    typical: Floats  # the median essay's signs of the topic
    little_share: float
    skeleton: Skeleton | None

    def read(self, essays: Batch) -> Signs:
        reading = self.usage.read(essays)
        meant = sense.read_sense(essays, reading, self.usage, self.little_share)
        again = repeats.find_repeats(essays, self._originals)
        strays, lists = find_strays(essays, reading), best_runs(essays, meant.listing, sense.LIST_SWITCH)
        distances = self._references.squared_distances(self.standardiser.apply(essays.measures))
        distances[distances <= 1e-9] = np.inf  # to any but itself
        levels = {
            "repeated": again.shares[0],
            "copied": again.shares[1],
            "fillers": again.shares[2],
            "strays": strays.strength,
            "lists": lists.strength,
            "salad": -(meant.order + self.skeleton.order(essays) if self.skeleton else meant.order),
            "unknown": meant.unknown,
            "far_fetched": meant.far_fetched,
            "off_topic": sense.off_topic(meant.topic, self.typical),
            "disorder": order.disorder(essays, self.order_weights),
            "distance": np.minimum.reduce(distances, axis=1),
        }
        sentences = {"repeated": again.repeated, "copied": again.copied}
        return Signs(levels, sentences, again.fillers, {"strays": strays, "lists": lists}, meant.topic)

    @cached_property
    def _originals(self) -> Lookup:
        return Lookup(self.originals)

    @cached_property
    def _references(self) -> Neighbours:
        return Neighbours(self.references)

    def state(self) -> State:
        arrays = {
            name: getattr(self, name)
            for name in ("originals", "order_weights", "references", "typical", "little_share")
        }
        arrays["skeleton"] = self.skeleton and self.skeleton.state()
        return {**arrays, "usage": self.usage.state(), "standardiser": list(self.standardiser)}

    @classmethod
    def from_state(cls, state: State) -> "Norms":
        norms = cls(
            usage=Usage.from_state(state["usage"]),
            originals=checked(state["originals"], np.uint32, None),
            order_weights=checked(state["order_weights"], np.float32, order.SLOTS, order.PLACES),
            standardiser=Standardiser.from_state(state["standardiser"], len(MEASURES)),
            references=checked(state["references"], np.float64, None, len(MEASURES)),
            typical=checked(state["typical"], np.float64, sense.TOPIC_SIGNS),
            little_share=float(state["little_share"]),
            skeleton=None if state["skeleton"] is None else Skeleton.from_state(state["skeleton"]),
        )
        if not (len(norms.references) and norms.usage.counted and 0 <= norms.little_share < 1):
            raise ValueError("norms of no essays")
        return norms


def learn_norms(marked: Batch, unmarked: list[str], given: list[str]) -> tuple[Norms, dict[str, Floats]]:
    """The norms, and each marked essay's levels under norms that it had no part in.

    `given` are the question and the source.
    """
    everyone = Batch([*marked.texts, *unmarked, *given], marked.language) if unmarked or given else marked
    usage, standardiser = Usage.fit(everyone), Standardiser.fit(marked.measures)
    weights, disorder = order.fit_order(everyone)
    references = standardiser.apply(marked.measures[:: 1 + len(marked) // REFERENCES])
    little = sense.is_little(marked.zipf, marked.tokens.kind)
    little_share = min(float(little.sum() / max(marked.words.sum(), 1)), 0.9)
    skeleton = Skeleton.fit(marked) if usage.counted < ENOUGH_PAIRS else None
    norms = Norms(
        usage,
        np.unique(Batch(given).triples),
        weights,
        standardiser,
        references,
        np.ones(sense.TOPIC_SIGNS),
        little_share,
        skeleton,
    )
    signs = [norms.read(marked.take(rows)) for rows in chunks(marked.texts, range(len(marked)))]
    levels = {name: np.concatenate([each.levels[name] for each in signs]) for name in signs[0].levels}
    topic = np.vstack([each.topic for each in signs])
    typical = np.median(topic, axis=0)
    levels |= {"off_topic": sense.off_topic(topic, typical), "disorder": disorder[: len(marked)]}
    return replace(norms, typical=typical), levels
