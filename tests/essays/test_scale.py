import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.errors import EssaymarkError
from essaymark.essays.scale import Scale

ranges = st.builds(
    lambda low, step, steps, suffix: Scale(low, round(low + step * steps * 3, 9), step, suffix=suffix),
    st.integers(-50, 200),
    st.sampled_from([1, 0.5, 0.25, 0.1, 1 / 3, 2.5, 40]),
    st.integers(1, 12),
    st.sampled_from(["", "%", "/5"]),
)
scales = ranges | st.sampled_from(["F,D,C,B,A", "Not yet,Meets,Exceeds", "0,50,75,100"]).map(Scale.parse)


@pytest.mark.parametrize(
    ("spec", "levels"),
    [
        ("1..4", "1 2 3 4"),
        (" 1 .. 2 : 0.5 ", "1 1.5 2"),
        ("-2..1", "-2 -1 0 1"),
        ("200..320:40", "200 240 280 320"),
        ("1..2:1/3", "1 1.33 1.67 2"),
        ("0..100%:50", "0% 50% 100%"),
        ("3..5/5", "3/5 4/5 5/5"),
        ("2,4,6", "2 4 6"),
        ("weak, fair, good", "weak fair good"),
        ("A,B,C,D,F", "F D C B A"),
        ("B2,B1,A2", "A2 B1 B2"),
        ("A,B,C", "A B C"),
        ("4,3,2,1", "4 3 2 1"),
    ],
)
def test_a_spec_gives_its_levels_from_worst_to_best(spec, levels):
    scale = Scale.parse(spec)
    assert [scale.spell(level) for level in scale.levels()] == levels.split()


@pytest.mark.parametrize(
    "spec",
    ["", "6", "1-6", "6..1", "1..6:0", "1..6:-1", "1..6:2", "1..5:0,5", "a,A", "a,,b", "0..9999999", "1,1"],
)
def test_a_spec_that_is_no_scale_is_refused(spec):
    with pytest.raises(EssaymarkError, match="scale"):
        Scale.parse(spec)


@given(scales)
def test_a_scale_survives_being_written_down(scale):
    assert Scale.parse(str(scale)) == scale
    assert Scale.from_state(json.loads(json.dumps(scale.state()))) == scale


@given(scales)
def test_every_level_reads_back_from_its_spelling(scale):
    assert [scale.value(scale.spell(level)) for level in scale.levels()] == pytest.approx(scale.levels())


@given(scales, st.floats(-2000, 2000))
def test_snap_gives_the_nearest_level(scale, value):
    snapped = scale.snap([value])[0]
    assert snapped in scale.levels()
    assert abs(snapped - value) == pytest.approx(np.abs(scale.levels() - value).min(), abs=1e-6)


def test_no_mark_stays_no_mark():
    scale = Scale(1, 6)
    assert math.isnan(scale.snap([math.nan])[0])
    assert scale.spell(math.nan) == ""
    assert math.isnan(scale.value(" "))


def test_halfway_rounds_up_and_zero_has_no_sign():
    assert Scale(0, 6).snap([0.5, 1.5, 2.5]).tolist() == [1, 2, 3]
    assert Scale(-2, 2).spell(-0.0) == "0"
