"""Save what this version of essaymark stores, and how it scores: python make.py FOLDER ENCODER

Run it once, when a format is frozen, from this folder. ENCODER is the folder of a tiny encoder, which must be
kept with the rest. The files are never made again: every later release must open them as they are.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from essaymark import Options, read_essays, score_essays, train
from essaymark.model_file import save_model
from essaymark.text import encoder_files
from essaymark.web.classroom import Classroom
from essaymark.web.store import Store

CLASS = Path(__file__).resolve().parents[2] / "examples" / "class.csv"
NETWORK = {"epochs": 30, "dimensions": 8, "words": 150, "rate": 0.01}


def families(encoder):
    two_stage = {"encoder": encoder, "units": 4, "trees": 20, "shrinkage": 0.2}
    return {
        "default": {},
        "length": {},
        "encoder": {"encoder": encoder, "layers": 2},
        "ease": {"ngrams": 20},
        "optimized": {"features": 20},
        "random-forest": {"trees": 10},
        "naive-bayes": {},
        "delaes": NETWORK | {"units": 4, "filters": 4},
        "lstm": NETWORK | {"units": 4},
        "skipflow": NETWORK | {"units": 4},
        "memory": NETWORK | {"features": 8},
        "two-stage": two_stage,
    }


def relative(folder, revision, in_folder=encoder_files._in_folder):
    """A model records its encoder's whole path, which would not hold in another checkout."""
    return replace(in_folder(folder, revision), name=folder.relative_to(Path.cwd()).as_posix())


def main(folder, encoder):
    essays, results = read_essays(CLASS), {}
    shutil.copy(CLASS, folder / "essays.csv")
    for method, settings in families(encoder).items():
        with patch.object(encoder_files, "_in_folder", relative):
            model = train(essays, Options(method, settings))
        save_model(model, folder / f"{method}.essaymark")
        table = score_essays(replace(essays, marks={}), model).table
        results[method] = {name: table[name] for name in ("score", "raw", "low", "high", "review", "flags")}

    with tempfile.TemporaryDirectory() as scratch:
        classroom = Classroom(store := Store(Path(scratch)))
        own = classroom.add(essays, "Learned from its marks")
        classroom.set_up(own, "Year 9 – sleep", "1..6", "Should school start later?")
        given = classroom.add(essays, "With a model", (folder / "length.essaymark").read_bytes())
        for id in (own, given):
            classroom.mark(id, 0, "4", "")
        results["classes"] = {
            id: {"marks": store.snapshot(id).marks, "score": classroom.scored(id).scores.table["score"]}
            for id in (own, given)
        }
        shutil.copy(store.path, folder)
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in results.items())
    (folder / "results.json").write_text("{\n" + ",\n".join(lines).replace("NaN", "null") + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
