"""A file is read in blocks, and where they fall makes no difference."""

import ftfy
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from essaymark import EssaymarkError, read_essays
from essaymark.essays import decoding, limits
from essaymark.essays.compact import Packed
from essaymark.essays.table_reader import TableReader

PIECES = ['"', '""', ",", "\t", "\n", "\r\n", " ", "7", "s1", "It’s", "é", "字😀", "and so", "Total"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
ROWS = st.lists(st.tuples(CELLS, st.sampled_from([True, True, True, False])), max_size=6)


def outcome(path, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BLOCK", block)
        try:
            return read_essays(path)
        except EssaymarkError as error:
            return str(error)


@settings(max_examples=200)
@given(ROWS, st.sampled_from(",\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 40))
def test_any_block_size_gives_the_same_essays_or_message(tmp_path_factory, rows, separator, encoding, block):
    def line(number, text, quoted):
        return separator.join([f"s{number}", '"' + text.replace('"', '""') + '"' if quoted else text, "3"])

    # The first rows are read ahead, in search of the header.
    lines = [line(number, *row) for number, row in enumerate([("Plain.", False)] * 50 + rows)]
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes("\n".join([separator.join(["id", "essay", "score"]), *lines]).encode(encoding))
    assert outcome(path, block) == outcome(path, 2**19)


@pytest.mark.parametrize(
    ("last", "line_end"),
    [
        (b"caf\xe9", b"\n"),
        (b"caf\xc3\xa9", b"\r\n"),
        (b"caf\x8e", b"\r"),
        (b"\xed\xa0\xbd\xed\xb8\x80", b"\n"),
    ],
)
def test_the_last_row_can_decide_the_encoding(saved, last, line_end):
    content = line_end.join([b"essay", *[b"Plain."] * 100, last])
    assert outcome(saved(content), 64).texts[-1] == ftfy.guess_bytes(content)[0].splitlines()[-1]


def test_a_wrong_encoding_names_the_byte(saved):
    with pytest.raises(EssaymarkError, match="byte 700,010 is not utf-8"):
        read_essays(saved(b"essay\n" + b"Plain.\n" * 100_000 + b"caf\xe9 au lait\n"), encoding="utf-8")


def test_a_line_is_limited_and_a_stray_quote_is_given_up_at_that_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 100)
    assert "limit of 100 characters" in outcome(saved("id,essay\n1," + "word " * 100), 16)
    path = saved('id\tessay\n1\t"It opens\n' + "".join(f"{id}\tPlain.\n" for id in range(2, 500)))
    assert outcome(path, 16).texts == ['"It opens', *["Plain."] * 498]


def test_only_a_streamed_table_may_pass_the_limit_on_size(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5)
    assert next(TableReader(saved("essay\nSome words.\n"), streamed=True).parts()).texts == ["Some words."]
    monkeypatch.setattr(limits, "MAX_STREAMED_BYTES", 5)
    with pytest.raises(EssaymarkError, match="limit"):
        TableReader(saved("essay\nSome words.\n"), streamed=True)


def test_parquet_is_read_across_its_row_groups(tmp_path):
    texts = [f"Essay {number}." for number in range(1000)]
    pl.DataFrame({"essay": texts}).write_parquet(tmp_path / "in.parquet", row_group_size=300)
    essays = read_essays(tmp_path / "in.parquet")
    assert (essays.texts, essays.rows) == (texts, list(range(1, 1001)))


@given(st.lists(st.lists(st.text(st.characters()), max_size=4), max_size=4), st.slices(16))
def test_packed_texts_read_as_a_list(lots, rows):
    packed, texts = Packed(), [text for lot in lots for text in lot]
    for lot in lots:
        packed.extend(lot)
    assert (list(packed), packed[rows]) == (texts, texts[rows])
