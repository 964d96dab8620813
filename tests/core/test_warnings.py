"""What a model says against its own scores."""

from dataclasses import replace
from random import Random

import pytest

import essaymark
from essaymark import Options


@pytest.fixture(scope="module")
def half_sound(marked, tmp_path_factory):
    """The file of a model whose marks for the prompt "luck" were drawn by lot."""
    count = len(marked)
    essays = replace(
        marked.take([*range(count)] * 2),
        ids=list(map(str, range(2 * count))),
        prompts=["sound"] * count + ["luck"] * count,
        marks={"score": [*marked.marks["score"], *Random(0).choices(["20", "21", "22"], k=count)]},
    )
    path = tmp_path_factory.mktemp("model") / "model.essaymark"
    essaymark.save_model(essaymark.train(essays, Options("length")), path)
    return path


@pytest.mark.parametrize(("prompt", "warnings"), [("sound", 0), ("Luck", 1)])
def test_a_saved_model_still_warns_of_poor_agreement(half_sound, marked, tmp_path, prompt, warnings):
    essaymark.write_table({"essay": marked.texts[:3], "prompt": [prompt] * 3}, path := tmp_path / "in.csv")
    streamed = essaymark.score_file(path, half_sound, tmp_path / "out.csv")
    held = essaymark.score_essays(essaymark.read_essays(path), essaymark.load_model(half_sound))
    for notes in (streamed.notes, held.notes):
        assert sum("agree poorly" in note and "prompt luck" in note for note in notes) == warnings


def test_so_does_its_service(half_sound):
    pytest.importorskip("fastapi")
    from essaymark.web.server import Service

    service = Service(half_sound.read_bytes(), port=0)
    service.stop()
    service.run()
    assert ["prompt luck" in warning for warning in service.warnings] == [True]


def test_agreement_on_a_handful_of_dev_essays_is_not_taken_on_trust(sheet):
    augmented, plain = (essaymark.train(sheet, Options("length", augment=each)) for each in (True, False))
    assert sum("only 3 held-out essays" in note for note in augmented.notes) == 1
    assert plain.warnings() == []
