"""Fit the starter prior on ASAP: python scripts/fit_prior.py ASAP.tsv [--without PROMPT] [-o FILE]."""

import argparse
import json
from pathlib import Path

import numpy as np

from essaymark import read_essays
from essaymark.methods import prior
from essaymark.text.batch import Batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("asap", type=Path, help="ASAP's training_set_rel3.tsv")
    parser.add_argument("--without", help="a prompt to leave out, so that it can be tested on")
    parser.add_argument("-o", "--output", type=Path, default=Path(prior.__file__).with_suffix(".json"))
    given = parser.parse_args()
    essays = read_essays(given.asap)
    marks = np.array(essays.marks["domain1_score"], float)
    prompts = [
        (Batch(essays.texts[row] for row in rows).measures, marks[rows])
        for prompt, rows in essays.by_prompt().items()
        if prompt != given.without
    ]
    given.output.write_text(json.dumps(prior.fit_weights(prompts), indent=1) + "\n")


if __name__ == "__main__":
    main()
