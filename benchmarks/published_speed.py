"""CPU time of a published method on ASAP prompt 1, fold 0, from a cold start and an empty annotation cache.

    python benchmarks/published_speed.py CORPORA [METHOD]

Training takes the train and dev parts, and counts importing and loading everything that it needs. Scoring
takes the test part, which the cache has not seen.
"""

import os
import sys
import tempfile
from pathlib import Path
from time import process_time


def main(corpora: Path, method: str = "ease") -> None:
    from essaymark.essays.reading import read_essays, read_text
    from essaymark.evaluation.folds import Design, make_folds
    from essaymark.options import Options
    from essaymark.plan import read_scales
    from essaymark.training import train

    asap = corpora / "asap"
    essays = read_essays(asap / "asap.tsv")
    essays = essays.take(essays.by_prompt()["1"])
    options = Options(method, question=read_text(asap / "prompts" / "set1_prompt.txt"), guards=False)
    marks = read_scales(essays, options).values(essays)
    (fold,) = make_folds(essays, marks, Design(folds=asap / "folds.csv", fold=0), seed=0)
    marked, unseen = (essays.take(rows.nonzero()[0].tolist()) for rows in (fold.fitted, fold.tested))

    start = process_time()
    model = train(marked, options)
    trained = process_time()
    model.assess(unseen.texts, unseen.prompts)
    scored = process_time()
    print(f"{method}: trained on {len(marked):,} essays in {trained - start:.1f} CPU seconds")
    print(f"{method}: scored {len(unseen):,} essays at {len(unseen) / (scored - trained):.0f} a CPU second")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as cache:
        # One process and one thread, so that `process_time` sees all the work.
        os.environ.update(ESSAYMARK_CACHE=cache, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        main(Path(sys.argv[1]), *sys.argv[2:])
