import io
import re
import textwrap
import zipfile
from contextlib import suppress

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Image, PageBreak

from essaymark import EssaymarkError, read_essays
from essaymark.essays.documents import archives, markup
from essaymark.essays.documents.hyphens import BREAK, mend_hyphens

FORMATS = ("docx", "odt", "pdf", "rtf", "html", "md", "txt")
WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def removed(essays, row=0):
    return [tuple(removal) for removal in essays.removed[row]]


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_text(kind, make, put, essay):
    heading = ["Ida Marsh", "Mr. Okafor", "English 10", "4 March 2026"]
    essays = read_essays(put(f"a.{kind.upper()}", getattr(make, kind)(heading + essay)))
    assert (essays.ids, essays.texts) == ([f"a.{kind.upper()}"], ["\n\n".join(essay)])
    assert removed(essays) == [("heading", line) for line in heading]


@pytest.mark.parametrize(
    ("kind", "name"), [("pdf", "a.docx"), ("docx", "a.doc"), ("rtf", "a.doc"), ("docx", "a.odt")]
)
def test_a_renamed_file_is_read_as_what_it_is(kind, name, make, put, essay):
    assert read_essays(put(name, getattr(make, kind)(essay))).texts == ["\n\n".join(essay)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["txt", "html"])
def test_encodings_and_line_ends_do_not_matter(kind, encoding, make, put, essay):
    data = getattr(make, kind)(essay).decode().replace("\n", "\r\n").encode(encoding)
    assert read_essays(put(f"a.{kind}", data)).texts == ["\n\n".join(essay)]


def test_word_changes_are_accepted_and_boxes_and_tables_read(make, put):
    box = "<w:txbxContent><w:p><w:r><w:t>In a box.</w:t></w:r></w:p></w:txbxContent>"
    document = docx.Document()
    for paragraph in (
        f'<w:r><w:t xml:space="preserve">Cats are </w:t></w:r><w:r><mc:AlternateContent><mc:Choice>{box}'
        f"</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
        "<w:del><w:r><w:delText>bad</w:delText></w:r></w:del><w:ins><w:r><w:t>good.</w:t></w:r></w:ins>"
        "<w:moveFrom><w:r><w:t>Moved.</w:t></w:r></w:moveFrom><w:r><w:instrText>PAGE</w:instrText></w:r>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Unseen words.</w:t></w:r>",
        "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>They run to</w:t></w:r>",
        "<w:r><w:t>gether.</w:t><w:br/><w:t>Well</w:t><w:noBreakHyphen/><w:t>fed.</w:t></w:r>",
    ):
        document.element.body.insert(-1, parse_xml(f"<w:p {WORD}>{paragraph}</w:p>"))
    for cell, words in zip(document.add_table(1, 2).rows[0].cells, ("Left.", "Right."), strict=True):
        cell.text = words
    document.sections[0].header.paragraphs[0].text = "Marsh 1"
    essays = read_essays(put("a.docx", make.saved(document)))
    assert essays.texts[0].split("\n\n") == [
        "Cats are good.", "In a box.", "They run together.\nWell-fed.", "Left.", "Right.",
    ]  # fmt: skip
    assert removed(essays) == [("hidden text", "Unseen words."), ("header or footer", "Marsh 1")]


def test_odt_changes_comments_and_footnotes_are_not_the_essay(make, put):
    content = (
        '<o:document-content xmlns:o="office" xmlns:t="text"><o:body><o:text><t:tracked-changes><t:deletion>'
        "<t:p>bad</t:p></t:deletion></t:tracked-changes><t:p>Cats<t:s/>are <t:span>go</t:span>od."
        "<o:annotation><t:p>Why?</t:p></o:annotation><t:note><t:note-citation>1</t:note-citation>"
        "<t:note-body><t:p>Mostly.</t:p></t:note-body></t:note></t:p></o:text></o:body></o:document-content>"
    )
    essays = read_essays(put("a.odt", make.zip({"content.xml": content})))
    assert (essays.texts, removed(essays)) == (["Cats are good."], [("footnote", "Mostly.")])


def test_rtf_changes_links_cells_and_boxes(put):
    source = (
        r"{\rtf1\ansi{\header Marsh 1\par}Cats are {\deleted\revauthdel1 bad}{\revised good}, says "
        r'{\field{\*\fldinst{HYPERLINK "http://example.org"}}{\fldrslt{\ul a vet}}}. \u-10179?\u-8704?\par '
        r"Left.\cell Right.\cell\row{\shp{\*\shpinst{\shptxt In a box.\par}}}}"
    )
    essays = read_essays(put("a.rtf", source))
    assert essays.texts[0].split("\n\n") == ["Cats are good, says a vet. 😀", "Left.", "Right.", "In a box."]
    assert removed(essays) == [("header or footer", "Marsh 1")]


def test_html_gives_what_a_browser_shows(put):
    page = (
        "<style>p{}</style><script>alert(1)</script><p>Use &lt;script&gt; spar<b>ing</b>ly,\n please."
        "<p>One.<br>Two."
        '<span style="display: none">Unseen.</span><!-- remark --><ul><li>Three.<li>Four.</ul>'
    )
    essays = read_essays(put("a.html", page + "<font>" * 3000 + "Five."))
    assert essays.texts == ["Use <script> sparingly, please.\n\nOne.\nTwo.\n\nThree.\n\nFour.\n\nFive."]
    assert removed(essays) == [("hidden text", "Unseen.")]


def test_markdown_loses_its_signs(put):
    essays = read_essays(
        put("a.md", "# On cats\n\nCats are **very** [good](http://example.org) <pets>.\n\n- Yes.")
    )
    assert essays.texts == ["On cats\n\nCats are very good <pets>.\n\nYes."]


def test_a_pdf_loses_its_running_header_and_page_numbers(make, put, example_rows):
    def margins(canvas, template):
        canvas.drawString(72, 800, "Ida Marsh, on later school days")
        canvas.drawString(290, 40, str(template.page))

    paragraphs = [" ".join(row["essay"].split()) for row in example_rows[:6]]
    for count in (1, 6):
        essays = read_essays(put("a.pdf", make.pdf(paragraphs[:count], margins)))
        assert essays.texts[0].split() == " ".join(paragraphs[:count]).split()
        assert ("header or footer", "Ida Marsh, on later school days") in removed(essays)


@pytest.mark.parametrize("side", [72, 130])
def test_narrow_margins_cost_a_pdf_no_words(side, make, put, example_rows):
    paragraphs = [" ".join(row["essay"].split()).rstrip(".") for row in example_rows[:40]]
    data = make.pdf(paragraphs, leftMargin=side, topMargin=25, bottomMargin=25)
    assert read_essays(put("a.pdf", data)).texts[0].split() == " ".join(paragraphs).split()


def test_a_pdfs_heading_does_not_run_into_an_essay_without_capitals(make, put, essay):
    assert read_essays(put("a.pdf", make.pdf(["4 March 2026", essay[0].lower()]))).texts == [essay[0].lower()]


def test_a_pdf_gives_back_divided_words_and_ligatures(put):
    stream = io.BytesIO()
    canvas = Canvas(stream)
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    for page in (
        ["It is a well-", "known fact that infor-", "mation about the environ-"],
        ["ment is hard to ﬁnd."],
    ):
        for number, line in enumerate(page):
            canvas.setFont("Vera", 11)
            canvas.drawString(72, 700 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    expected = "It is a well-known fact that information about the environment is hard to find."
    assert read_essays(put("a.pdf", stream.getvalue())).texts == [expected]


@pytest.mark.parametrize(
    "word", ["self|-esteem", "to|gether", "every|one", "13|-year", "Anglo|-Saxon", "recie|ve"]
)
def test_only_a_typed_hyphen_stays(word):
    assert mend_hyphens(re.sub(r"\|-?", BREAK, word)) == word.replace("|", "")


@given(width=st.integers(30, 95), top=st.sampled_from([815, 770]))
def test_wrapping_in_a_pdf_changes_no_word(width, top, essay, tmp_path_factory):
    path = tmp_path_factory.mktemp("pdf") / "a.pdf"
    canvas, paragraphs = Canvas(str(path)), ["Dear Editor,", *essay]
    lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, width), "")]
    for number, line in enumerate(lines):
        canvas.drawString(60, top - 14 * number, line)
    canvas.save()
    assert read_essays(path).texts == ["\n\n".join(paragraphs)]


def test_each_unreadable_file_has_its_reason_and_the_rest_are_read(make, put, essay, tmp_path):
    photographed = docx.Document()
    photographed.add_paragraph("Ida Marsh")
    photographed.add_picture(make.picture())
    cases = {
        "scan.pdf": (make.pdf(["Scanned with a phone", Image(make.picture(), 400, 500)]), "scan"),
        "locked.pdf": (make.pdf(essay, encrypt="secret"), "password"),
        "cut.pdf": (make.pdf(essay)[:300], "damaged"),
        "cut.docx": (make.docx(essay)[:3000], "damaged"),
        "cut.rtf": (make.rtf(essay)[:200], "damaged"),
        "nothing.docx": (b"", "damaged"),
        "bad.docx": (make.zip({"word/document.xml": "<a>"}), "damaged"),
        "slides.docx": (make.zip({"ppt/presentation.xml": "<a/>"}), "not a word processor"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        "photo.docx": (make.saved(photographed), "picture"),
        "old.doc": (b"\xd0\xcf\x11\xe0", "old Word"),
        "mac.pages": (make.zip({"Index/a.iwa": "a"}), "Pages"),
        "photo.png": (make.picture().read(), "picture"),
        "binary.txt": (make.picture().read(), "not text"),
        "song.mp3": (b"ID3", "end in .mp3"),
        "long.txt": (b"word " * 200_001, "limit"),
        "fine.txt": (make.txt(essay), None),
    }
    for name, (data, _) in cases.items():
        put(name, data)
    essays = read_essays(tmp_path)
    assert sorted(essays.ids) == sorted(cases)
    for id, text, reason in zip(essays.ids, essays.texts, essays.unreadable, strict=True):
        assert (text and not reason) if id == "fine.txt" else (not text and cases[id][1] in reason), id


def test_a_pdf_that_is_partly_scanned_says_so(make, put, essay):
    essays = read_essays(put("a.pdf", make.pdf([*essay, PageBreak(), Image(make.picture(), 400, 500)])))
    assert essays.texts == ["\n\n".join(essay)]
    assert "Page 2 is a scan" in essays.cautions[0]


@given(kind=st.sampled_from(["odt", "pdf", "rtf", "html"]), at=st.floats(0, 1), junk=st.binary(max_size=20))
def test_damage_gives_a_row_and_no_crash(kind, at, junk, make, essay, tmp_path_factory):
    data, path = getattr(make, kind)(essay), tmp_path_factory.mktemp("damage") / f"a.{kind}"
    cut = int(at * len(data))
    path.write_bytes(data[:cut] + junk + data[cut + 10 :])
    essays = read_essays(path)
    assert len(essays) == 1
    assert not (essays.texts[0] and essays.unreadable[0])


@given(at=st.floats(0, 1), junk=st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_gives_rows_or_a_message(at, junk, make, essay, tmp_path_factory):
    data, path = make.zip({"a.txt": essay[0], "b.txt": essay[1]}), tmp_path_factory.mktemp("zip") / "a.zip"
    cut = int(at * len(data))
    path.write_bytes(data[:cut] + junk + data[cut + len(junk) :])
    with suppress(EssaymarkError):
        essays = read_essays(path)
        assert all(text in essay or why for text, why in zip(essays.texts, essays.unreadable, strict=True))


def test_an_entity_cannot_read_a_file(make, put):
    secret = put("elsewhere/secret.txt", "The answers.")
    xml = f'<!DOCTYPE p [<!ENTITY x SYSTEM "{secret.as_uri()}">]><p><t>Mine. &x;</t></p>'
    assert "answers" not in read_essays(put("a.docx", make.zip({"word/document.xml": xml}))).texts[0]


def test_a_zip_is_read_without_its_clutter_and_never_unpacked(make, put, tmp_path):
    names = ["b/essay.txt", "a/essay.txt", "../up.txt", "e10.txt", "e2.txt"]
    clutter = ["__MACOSX/a/._essay.txt", ".DS_Store", "a/~$essay.docx", "marks.csv"]
    path = put("in/class.zip", make.zip(dict.fromkeys(names + clutter, "Words here.")))
    essays = read_essays(path)
    assert essays.ids == ["up.txt", "a/essay.txt", "b/essay.txt", "e2.txt", "e10.txt"]
    assert "marks.csv" in essays.notes[0]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_limits_on_archives(make, put, monkeypatch):
    inner = make.zip({"deep.txt": "Deep.", "c.zip": make.zip({"deeper.txt": "Deeper."})})
    essays = read_essays(put("a.zip", make.zip({"b.zip": inner})))
    assert essays.texts == ["", "Deep."]
    assert "inside 2 others" in essays.unreadable[0]
    assert "unusual" in read_essays(put("a.zip", make.zip({"a.txt": "A."}, zipfile.ZIP_BZIP2))).unreadable[0]

    swollen = make.zip({"word/document.xml": " " * (markup.MAX_PART_BYTES + 1)})
    assert "limit is 16 MiB" in read_essays(put("a.docx", swollen)).unreadable[0]
    assert "2,000,001 tags" in read_essays(put("a.html", b"<br>" * 2_000_001)).unreadable[0]
    assert "limit of 8 MiB" in read_essays(put("a.rtf", b"{\\rtf1 %b}" % (b"{}" * 2**22))).unreadable[0]
    path = put("a.zip", make.zip({"a.docx": make.docx(["A."]), "b.txt": "B."}))
    with zipfile.ZipFile(path) as archive:
        members = sum(info.file_size for info in archive.infolist())
    for limit, value in (("MAX_FILES", 1), ("MAX_TOTAL_BYTES", members + 10)):
        with monkeypatch.context() as patch:
            patch.setattr(archives, limit, value)
            with pytest.raises(EssaymarkError, match="more than the limit"):
                read_essays(path)


def test_nothing_to_read_is_an_error(put):
    with pytest.raises(EssaymarkError, match="damaged"):
        read_essays(put("a.zip", "not a zip"))
    with pytest.raises(EssaymarkError, match=r"name the file itself: essays\.csv"):
        read_essays(put("folder/essays.csv", "id,essay").parent)
    with pytest.raises(EssaymarkError, match="--marks"):
        read_essays(put("a.txt", "Words."), scores=["mark"])
    with pytest.raises(EssaymarkError, match=r"rename it to \.csv or \.tsv"):
        read_essays(put("a.txt", "id\tessay\tscore\n1\tWords.\t3\n"))
