import csv
import io
import json

from hypothesis import example, given
from hypothesis import strategies as st

from essaymark import EssaymarkError, read_essays
from essaymark.essays import decoding

SCRAPS = st.sampled_from(
    ['"', '"', '""', ",", ";", "\t", "|", "\n", "\r\n", "\r", " ", "'", "\\", "\0", "\x0c", "\u2028",
     "\ufeff", "é", "😀", "id", "essay", "score", "prompt", "Total", "s1", "4", "We agree", "and so on",
     "{", "}", ":", "[]", "\\ud83d"]
)  # fmt: skip
TEXTS = st.lists(SCRAPS, max_size=6).map(lambda scraps: f"It is {''.join(scraps)} so.")
ROWS = st.lists(st.tuples(TEXTS, st.sampled_from(["", "3", "4.5"])), min_size=1, max_size=4)
LAYOUTS = st.fixed_dictionaries(
    {
        "columns": st.permutations(["id", "essay", "score", "room"]),
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\r\n", "\n", "\r"]),
        "title": st.sampled_from([[], [["Year 9"]], [[], ["Year 9", "", "", ""], []]]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    }
)


def records(rows):
    return [
        {"id": f"s{at}", "essay": text, "score": mark, "room": "9B"} for at, (text, mark) in enumerate(rows)
    ]


def saved(rows, columns, title, encoding, lineterminator, **dialect):
    lines = []
    for cells in [*title, columns, *([record[name] for name in columns] for record in records(rows))]:
        csv.writer(line := io.StringIO(), **dialect).writerow(cells)  # which quotes both kinds of line end
        lines.append(line.getvalue()[:-2] + lineterminator)
    return "".join(lines).encode(encoding)


def read(path, content, block=decoding.BLOCK):
    """The essays, or None if they are refused. A small block makes a short file behave as a long one."""
    path.write_bytes(content)
    usual, decoding.BLOCK = decoding.BLOCK, block
    try:
        return read_essays(path)
    except EssaymarkError:
        return None
    finally:
        decoding.BLOCK = usual


def assert_holds(essays, rows):
    assert essays.ids == [f"s{at}" for at in range(len(rows))]
    assert essays.texts == [decoding.tidy(text) for text, _ in rows]
    assert essays.marks == {"score": [mark for _, mark in rows]}


@given(ROWS, LAYOUTS, st.sampled_from([64, decoding.BLOCK]))
def test_a_sound_table_is_read_exactly(folder, rows, layout, block):
    essays = read(folder / "class.csv", saved(rows, **layout), block)
    if essays is None:  # an essay with lines that look like rows may be taken for a stray quote
        assert any(layout["delimiter"] in text and ("\n" in text or "\r" in text) for text, _ in rows)
    else:
        assert_holds(essays, rows)


@given(ROWS, st.booleans(), st.sampled_from(["\n", "\r\n", "\n\n"]), st.sampled_from([64, decoding.BLOCK]))
def test_sound_json_lines_are_read_exactly(folder, rows, escaped, end, block):
    lines = end.join(json.dumps(record, ensure_ascii=escaped) for record in records(rows))
    assert_holds(read(folder / "class.jsonl", lines.encode(), block), rows)


@given(ROWS, LAYOUTS, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), SCRAPS), min_size=1, max_size=3))
def test_a_damaged_table_is_refused_or_whole_however_it_is_read(folder, rows, layout, edits):
    text = saved(rows, **layout | {"encoding": "utf-8"}).decode()
    for where, cut, scrap in edits:
        at = int(where * len(text))
        text = text[:at] + scrap + text[at + cut :]
    essays = read(folder / "class.csv", text.encode())
    assert read(folder / "class.csv", text.encode(), block=64) == essays
    if essays is not None:
        assert len(set(essays.ids)) == len(essays.texts) > 0
        assert all(len(cells) == len(essays) for cells in essays.marks.values())


@given(
    st.sampled_from(["csv", "tsv", "jsonl", "xlsx", "ods", "xls", "parquet"]),
    st.sampled_from([b"", b"id,essay\n", b"essay\n", b'{"essay": ', b"\xff\xfe", b"PK\3\4", b"PAR1"]),
    st.binary(max_size=40) | st.lists(SCRAPS, max_size=25).map(lambda scraps: "".join(scraps).encode()),
)
@example("csv", b"", b'""')
def test_anything_else_is_refused_or_can_be_written_out(folder, suffix, start, rest):
    if (essays := read(folder / f"any.{suffix}", start + rest)) is not None:
        assert len(essays.ids) == len(essays.texts) > 0
        "".join([*essays.ids, *essays.texts, *essays.notes]).encode()
