import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import essaymark
from essaymark import EssaymarkError, load_model, save_model
from essaymark.model_file import DIGESTS, FORMAT, MANIFEST


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "class.essaymark"
    save_model(model, path)
    return path


def rewritten(saved, path, **members):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name, old.read(name)))
    return path


def test_a_loaded_model_says_the_same(saved, model, sheet):
    loaded = load_model(saved)
    before, after = model.assess(sheet.texts), loaded.assess(sheet.texts)
    np.testing.assert_array_equal([before.raw, before.low, before.score], [after.raw, after.low, after.score])
    assert (before.flags, model.agreement) == (after.flags, loaded.agreement)
    assert loaded.trained_on([sheet.texts[0], "Another essay."]).tolist() == [True, False]


def test_it_holds_json_and_numbers_and_no_text(saved, sheet):
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert set(json.loads(members.pop(DIGESTS))) == set(members)
    manifest = json.loads(members.pop(MANIFEST))
    assert (manifest["format"], manifest["essaymark"]) == (FORMAT, essaymark.__version__)
    assert manifest["agreement"][0]["marked"] == 40
    assert all(np.load(io.BytesIO(member)).dtype.kind in "fiub" for member in members.values())
    assert "school" in sheet.texts[0]
    assert "school" not in json.dumps(manifest)


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    array = io.BytesIO()
    np.save(array, np.array([Trap()]))
    with pytest.raises(EssaymarkError, match="damaged"):
        load_model(rewritten(saved, tmp_path / "trap", **{"0.npy": array.getvalue()}))
    assert not (tmp_path / "ran").exists()


def test_a_newer_model_says_so(saved, tmp_path):
    newer = json.dumps({"format": FORMAT + 1, "essaymark": "9.0"})
    with pytest.raises(EssaymarkError, match=r"newer essaymark \(9.0\)"):
        load_model(rewritten(saved, tmp_path / "newer", **{MANIFEST: newer}))


@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_refused_or_makes_no_difference(saved, model, sheet, where, cut):
    data = bytearray(saved.read_bytes())
    data[int(where * len(data))] ^= 0x55
    broken = saved.with_name("broken")
    broken.write_bytes(data[: int(where * len(data))] if cut else data)
    try:
        raw = load_model(broken).assess(sheet.texts[:3]).raw
    except EssaymarkError as error:
        raw, message = None, str(error)
    if raw is None:
        assert "damaged" in message
    else:
        np.testing.assert_array_equal(raw, model.assess(sheet.texts[:3]).raw)


def test_a_failed_save_leaves_the_old_model(saved, model, tmp_path, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    target = tmp_path / "model"
    target.write_bytes(b"old")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(EssaymarkError, match="No space"):
        save_model(model, target)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("model", b"old")]
