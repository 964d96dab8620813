"""Each change is packed as a sound zip, so that the zip's own checksums notice nothing."""

import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import essaymark
from essaymark import EssaymarkError
from essaymark.model_file import DIGESTS, MANIFEST, model_from_content

TEXTS = ["School should start later, because students need more sleep than they get."]
ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        2,
        10**400,
        1e308,
        float("nan"),
        "",
        "1",
        [],
        [[]],
        {},
        {"$array": 0},
        {"$array": "../x"},
    ]
)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def claiming(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    return buffer.getvalue()


ARRAY_CHANGES = {
    "shorter": lambda array: npy(array.ravel()[:-1]),
    "turned": lambda array: npy(array.T[::-1]),
    "deeper": lambda array: npy(array[None]),
    "narrower type": lambda array: npy(array.astype(np.int8)),
    "other byte order": lambda array: npy(array.view(array.dtype.newbyteorder())),
    "not numbers": lambda array: npy(np.full(array.shape, np.nan)),
    "a little off": lambda array: npy(array + array.dtype.type(1)),
    "objects": lambda array: npy(np.array([None])),
    "huge": lambda array: claiming((2**40, 2**20)),
    "negative": lambda array: claiming((-1,)),
    "unclosed header": lambda array: npy(array).replace(b"}", b"(", 1),
    "empty": lambda array: b"",
}


@pytest.fixture(scope="module")
def members(example_file, folder):
    """A small model: `length` has no large table, and it has all the guards' arrays."""
    model = essaymark.train(essaymark.read_essays(example_file), essaymark.Options("length"))
    essaymark.save_model(model, folder / "model")

    class Members(dict):
        def __repr__(self):
            return "..."

    with zipfile.ZipFile(folder / "model") as archive:
        return Members({name: archive.read(name) for name in archive.namelist()})


@pytest.fixture(scope="module")
def sound(members):
    return model_from_content(packed(members))


def packed(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


def assert_refused(content):
    with pytest.raises(EssaymarkError, match=r"is damaged|newer essaymark"):
        model_from_content(content)


def test_repacking_alone_does_no_harm(sound):
    assert np.isfinite(sound.assess(TEXTS).raw).all()


@given(st.integers(0, 999), st.sampled_from(list(ARRAY_CHANGES)))
def test_a_changed_array_is_refused(members, number, change):
    name = f"{number % (len(members) - 2)}.npy"
    with np.errstate(all="ignore"):
        content = ARRAY_CHANGES[change](np.load(io.BytesIO(members[name])))
    assume(content != members[name])
    assert_refused(packed(members | {name: content}))


@given(st.sampled_from([MANIFEST, MANIFEST, DIGESTS]), st.integers(0, 9999), ODD_VALUES, st.booleans())
def test_a_changed_value_is_refused(members, name, number, value, removed):
    document = json.loads(members[name])
    holder, key = (found := list(places(document)))[number % len(found)]
    if removed:
        del holder[key]
    else:
        holder[key] = value
    assume((content := json.dumps(document, indent=1).encode()) != members[name])
    assert_refused(packed(members | {name: content}))


@given(st.sampled_from([MANIFEST, DIGESTS]), st.binary() | ODD_VALUES.map(json.dumps) | st.just("[" * 10**5))
def test_any_other_document_is_refused(members, name, content):
    assert_refused(packed(members | {name: content}))


def test_every_member_is_needed(members):
    for missing in members:
        assert_refused(packed({name: content for name, content in members.items() if name != missing}))


def test_a_compression_that_cannot_be_bounded_is_refused(members):
    assert_refused(packed({name: members[name] for name in (MANIFEST, DIGESTS)}, zipfile.ZIP_BZIP2))


@given(st.floats(0, 1), st.binary(min_size=1, max_size=8) | st.sampled_from([b"\xff" * 4, b"\0" * 4]))
def test_damage_to_the_zips_directory_is_refused_or_makes_no_difference(members, sound, where, junk):
    content = bytearray(packed(members))
    start = content.rindex(MANIFEST.encode()) - 46
    at = start + int(where * (len(content) - start))
    content[at : at + len(junk)] = junk
    try:
        model = model_from_content(bytes(content))
    except EssaymarkError:
        return
    assert model.agreement == sound.agreement
    np.testing.assert_array_equal(model.assess(TEXTS).stretched, sound.assess(TEXTS).stretched)
