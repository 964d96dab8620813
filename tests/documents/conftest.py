"""Small real files, written by the libraries that other programs use."""

import io
import zipfile
from html import escape
from types import SimpleNamespace

import docx
import pytest
from odf import opendocument, text
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def as_docx(paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def as_odt(paragraphs):
    document = opendocument.OpenDocumentText()
    for paragraph in paragraphs:
        document.text.addElement(text.P(text=paragraph))
    return saved(document)


def as_pdf(paragraphs, margins=lambda canvas, template: None, **options):
    stream, style = io.BytesIO(), ParagraphStyle("body", fontSize=12, leading=24, firstLineIndent=30)
    story = [Paragraph(escape(each), style) if isinstance(each, str) else each for each in paragraphs]
    SimpleDocTemplate(stream, **options).build(story, onFirstPage=margins, onLaterPages=margins)
    return stream.getvalue()


def as_rtf(paragraphs):
    def spell(character):
        return character if character.isascii() else f"\\u{ord(character)}?"

    return (
        "{\\rtf1\\ansi " + "".join("".join(map(spell, each)) + "\\par\n" for each in paragraphs) + "}"
    ).encode()


def as_html(paragraphs):
    body = "\n".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    return f"<!DOCTYPE html><html><head><title>Untitled</title></head><body>{body}</body></html>".encode()


def as_txt(paragraphs):
    return "\n\n".join(paragraphs).encode()


def as_zip(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def picture():
    stream = io.BytesIO()
    Image.new("L", (40, 40), 200).save(stream, "PNG")
    stream.seek(0)
    return stream


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(
        docx=as_docx, odt=as_odt, pdf=as_pdf, rtf=as_rtf, html=as_html, txt=as_txt, md=as_txt,
        zip=as_zip, picture=picture, saved=saved,
    )  # fmt: skip


@pytest.fixture(scope="session")
def essay():
    return [
        "Our town should keep its café open all winter. It’s the only warm room where neighbours of every "
        "age sit together, and the council’s own figures show that it nearly pays for itself.",
        "Some say that the money is better spent on roads. “Nobody needs cake,” one councillor told the "
        "paper, but nobody goes to the café for cake alone. They go because they are lonely & "
        "the evenings are long.",
    ]


@pytest.fixture
def put(tmp_path):
    def put(name, data):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return put
