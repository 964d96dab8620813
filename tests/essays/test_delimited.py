"""No row of a CSV or TSV file is dropped or merged, whatever its essays do with quotation marks."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from essaymark.errors import EssaymarkError
from essaymark.essays.reading import read_essays

CLEAN = 'id,essay,score\n1,"Café, “naïve”.\nIt’s ""fine"".",3.5\n2,Second,\n'
TEXTS = ['Café, “naïve”.\nIt’s "fine".', "Second"]
many = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode().decode("cp1252", errors="replace").replace("\ufffd", "\x9d").encode(),
        CLEAN.replace("é", "e\u0301").replace(" ", "\xa0"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n2", "\n\n,,\n  \n2") + ",,\n\n",
        "Year 9 essays\nEssay,Persuasive\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("id,essay,score", " ID ,Essay,SCORE "),
        CLEAN.replace("5\n", "5,\n").replace("d,\n", "d,,\n"),
        CLEAN + "Average,,3.5\n",
        CLEAN.replace("\n2", "\nid,essay,score\n2"),
        'id;essay;score\n1;"Café, “naïve”.\nIt’s ""fine"".";3.5\n2;Second;\n',
        'id\tessay\tscore\n1\t"Café, “naïve”.\nIt’s ""fine""."\t3.5\n2\tSecond\t\n',
        'id, essay, score\n1, "Café, “naïve”.\nIt’s ""fine"".", 3.5\n2, Second, \n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, content):
    essays = read_essays(saved(content))
    assert (essays.ids, essays.texts, list(essays.marks.values())) == (["1", "2"], TEXTS, [["3.5", ""]])


def test_rows_are_numbered_as_a_spreadsheet_shows_them(saved):
    essays = read_essays(saved("Title\n\n" + CLEAN.replace("\n2", "\n\n2")))
    assert essays.rows == [4, 6]
    assert "row 3 as the header" in essays.notes[0]


def test_another_encoding_is_named_by_the_user(saved):
    path = saved("id,essay\n1,Привет\n".encode("cp1251"))
    assert "--encoding" in read_essays(path).notes[0]
    assert read_essays(path, encoding="cp1251").texts == ["Привет"]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(EssaymarkError, match="--encoding"):
            read_essays(path, encoding=wrong)
    with pytest.raises(EssaymarkError, match="UTF-16"):
        read_essays(saved(CLEAN.encode("utf-16-le")))


@pytest.mark.parametrize("misread_as", ["cp1252", "latin-1", "mac_roman", "cp1251"])
def test_text_garbled_before_it_was_saved_is_repaired(saved, misread_as):
    text = "It’s over and that’s that."
    assert read_essays(saved(f"essay\n{text.encode().decode(misread_as)}\n")).texts == [text]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Opens and never closes', "Plain", '"Quoted" at the start'],
        ['"Opens here', "Plain, with a comma", 'closed by this row"'],
        ['"Opens here', 'and closes at once"', "Plain"],
        ['"', "Plain", 'closed"'],
        ["Plain", "Plain", '"Open at the end of the file'],
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 0, 2)])
def test_stray_quotes_in_a_tsv_merge_no_rows(saved, texts, order):
    rows = [("id", "essay", "score"), *zip("123", texts, "456", strict=True)]
    essays = read_essays(saved("".join("\t".join(row[at] for at in order) + "\n" for row in rows), "a.tsv"))
    assert (essays.ids, essays.texts, essays.marks["score"]) == (list("123"), texts, list("456"))
    assert "quotation marks" in essays.notes[0]


@pytest.mark.parametrize(
    ("name", "row", "text"),
    [
        ("a.tsv", '1\t"He said "no" to me."\t3', 'He said "no" to me.'),
        ("a.csv", '1,"He said "no", and left, sadly.",3', 'He said "no", and left, sadly.'),
        ("a.csv", '1,"Never closed,3', '"Never closed'),
        ("a.csv", '1,He is 6" tall,3', 'He is 6" tall'),
    ],
)
def test_unescaped_quotes_within_one_row_are_text(saved, name, row, text):
    separator = row[1]
    content = 'id,essay,score\n{}\n2,"Next",4\n'.replace(",", separator).format(row)
    assert read_essays(saved(content, name)).texts == [text, "Next"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('1,"Never, ever closed,3\n2,Next,4', "Row 2 .*quotation mark"),
        ('1,"Opens,3\n2,Plain,4\n3,closes",5', "Row 2 .*quotation mark"),
        ('1,"Opens,\n2,closes",', "Row 2 .*quotation mark"),
        ('1,"Opens,3\n2,Short\n3,Plain,4\n4,closes",5', "Row 2 .*quotation mark"),
        ('Ann Lee,"Opens,3\nBo,closes",5', "Row 2 .*quotation mark"),
        ('Ann Lee,"Opens,\nBo,closes",', "Row 2 .*quotation mark"),
        ('1,Whole,3\n2,"The file stops, half way', "Row 3 .*cut at a comma"),
        ('1,Whole,3\n2,"The file stops', "Row 3 .*quotation mark"),
        ("1,Fine,3\n2,Well, no,4", "Row 3 .*4 cells where the header has 3"),
        ("1,Fine,3\n2,Well,no,", "Row 3 .*4 cells"),
        ("1,Well,no,\n2,Fine,3", "Row 2 .*4 cells"),
        ("1,Fine,3\n2,Fine,3,5", "Row 3 .*4 cells"),
        ("1,I like it a lot, but not today", "Row 2 .*cut at a comma"),
        ("1,One paragraph\nand another,3", "Row 3 .*2 cells"),
        ("1,One paragraph\nHowever, another,3", "Row 3 .*cut at a comma"),
    ],
)
def test_a_row_that_does_not_add_up_is_named(saved, rows, message):
    with pytest.raises(EssaymarkError, match=message):
        read_essays(saved(f"id,essay,score\n{rows}\n"))


def test_missing_last_cells_are_blank_and_noted(saved):
    essays = read_essays(saved('id,essay,score\n1,First\nBo,"Second, too"\n3,Third,4\n'))
    assert (essays.texts, essays.marks["score"]) == (["First", "Second, too", "Third"], ["", "", "4"])
    assert "2, 3" in essays.notes[0]


def test_a_single_column_keeps_its_commas(saved):
    essays = read_essays(saved('essay\nYes, and no; maybe\n"Two\nlines"\n'))
    assert (essays.ids, essays.texts) == (["2", "3"], ["Yes, and no; maybe", "Two\nlines"])


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("first", ["7", "Ann"])
@pytest.mark.parametrize("after", [[], ["score"]])
@pytest.mark.parametrize(
    "text",
    [
        "Dear Sir,\nWell,then I shall write.",
        "Dear Editor,\n1,000 people agree,\n2,500 do not.",
        "Reasons:\n1.\tSleep\n2.\tHealth",
        "Title\n\tFirst paragraph.\n\tSecond paragraph.",
        "Yours,\nAnn Lee,\nClass 9",
    ],
)
def test_letters_and_lists_are_not_taken_for_rows(saved, separator, first, after, text):
    file = io.StringIO()
    rows = [["id", "essay", *after], [first, text, *after], ["Bo", "Two\nparagraphs", *after]]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert read_essays(saved(file.getvalue())).texts == [text, "Two\nparagraphs"]


def pieces(*choices):
    return st.lists(st.sampled_from(choices), max_size=8).map("".join)


@many
@given(
    st.lists(
        pieces("word", " ", ",", ", ", ";", '"', "\n", "\t", "é", "\u2028", "."), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_standard_csv_is_read_exactly(saved, texts, separator, quoting):
    file = io.StringIO()
    rows = [("id", "essay", "score"), *((f"s{index}", text, "3") for index, text in enumerate(texts))]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert read_essays(saved(file.getvalue())).texts == [text.strip() for text in texts]


@many
@given(
    st.lists(
        st.tuples(pieces("word", " ", '"', '"', ", "), st.sampled_from(["", "3"])), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
)
def test_unescaped_text_gives_every_row_or_an_error(saved, cells, separator):
    cells = [("A sound row", "4"), *cells]
    rows = [("id", "essay", "score"), *((f"s{index}", *row) for index, row in enumerate(cells))]
    path = saved("".join(separator.join(row) + "\n" for row in rows))
    with suppress(*([] if separator == "\t" else [EssaymarkError])):
        essays = read_essays(path)
        assert list(zip(essays.ids, essays.marks["score"], strict=True)) == [
            (row[0], row[2]) for row in rows[1:]
        ]
