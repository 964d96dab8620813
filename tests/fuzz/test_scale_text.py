import math

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from essaymark import EssaymarkError, Scale

NUMBERS = st.sampled_from(
    ["0", "1", "6", "-2", "+3", "100", ".5", "0.1", "0.25", "007", "1e3", "٣", "0.0000001", "-0", "1/3",
     "1.00000000001", "0.3333333333", "99999", "999999999999999", "0/0", "9" * 400, "0." + "3" * 5000]
) | st.decimals(-200, 200, places=3).map(str)  # fmt: skip
WORDS = st.sampled_from(["A", "a", "F", "B+", "b −", "C2", "A1", "weak", "ß", "SS", "", " ", "\u200b", "N/A"])
SIGNS = st.sampled_from(["..", "...", ":", ",", "%", "/", "-", "–", " ", "\n", "\0"])
RANGES = st.builds(
    "{}..{}{}{}".format, NUMBERS, NUMBERS, st.sampled_from(["", "", "%", "/5", "/05", "/5.0", "/0", "/-5"]),
    st.just("") | NUMBERS.map(":{}".format),
)  # fmt: skip
SCRAPS = st.lists(NUMBERS | WORDS | SIGNS | st.text(max_size=2), max_size=6).map("".join)
SPECS = RANGES | st.lists(NUMBERS | WORDS, max_size=5).map(",".join) | SCRAPS


@given(SPECS)
def test_a_scale_is_refused_or_every_level_can_be_written_and_read(spec):
    try:
        scale = Scale.parse(spec)
    except EssaymarkError:
        return
    levels, again = scale.levels(), Scale.parse(str(scale))
    assert Scale.from_state(scale.state()) == scale
    assert (again.labels, again.suffix) == (scale.labels, scale.suffix)
    np.testing.assert_allclose(again.levels(), levels, rtol=0, atol=scale.step / 100)
    assert (np.diff(levels) > 0).all()
    np.testing.assert_array_equal(scale.snap(levels), levels)
    for level in [*levels[:3], *levels[len(levels) // 2 :][:2], levels[-1]]:
        assert abs(scale.value(scale.spell(level)) - level) < scale.step / 100


@given(st.sampled_from(["1..6", "0..100%", "0..5/5:0.5", "1..4:1/3", "F,D,C,B,A", "6,5,4,3,2,1"]), SCRAPS)
@example("1..6", "9" * 5000)
def test_a_cell_is_blank_refused_or_within_the_scale(spec, cell):
    scale = Scale.parse(spec)
    try:
        value = scale.value(cell)
    except EssaymarkError:
        return
    if math.isnan(value):
        assert not any(map(str.isalnum, cell))
    else:
        assert scale.low - 1e-9 <= value <= scale.high + 1e-9
