"""Time a class of documents from a Canvas zip to a filled gradebook, and check that the formats agree.

python benchmarks/documents.py CORPORA
"""

import argparse
import csv
import io
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from html import escape
from pathlib import Path

import docx
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from essaymark import read_essays

CLASS, MARKED, RUNS = 150, 30, 3
HEADING = ["Ida Marsh", "Mr. Okafor", "English 10", "4 March 2026"]


def as_docx(paragraphs: list[str], stream: io.BytesIO) -> None:
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(stream)


def as_pdf(paragraphs: list[str], stream: io.BytesIO) -> None:
    style = ParagraphStyle("body", fontSize=12, leading=24, firstLineIndent=36, embeddedHyphenation=1)
    SimpleDocTemplate(stream).build([Paragraph(escape(paragraph), style) for paragraph in paragraphs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    asap = read_essays(parser.parse_args().corpora / "asap" / "asap.tsv")
    essays = asap.take(asap.by_prompt()["1"][:CLASS])
    marks = next(iter(essays.marks.values()))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "grades.csv").open("w", newline="") as file:
            sheet = csv.writer(file)
            sheet.writerows([["Student", "ID", "Essay (1)"], ["Points Possible", "", "12"]])
            sheet.writerows([f"Student {row}", row + 1, marks[row] * (row < MARKED)] for row in range(CLASS))
        for kind, write in (("docx", as_docx), ("pdf", as_pdf)):
            with zipfile.ZipFile(folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                for row, text in enumerate(essays.texts):
                    write([*HEADING, text], stream := io.BytesIO())
                    archive.writestr(f"student{row}_{row + 1}_{row + 900}_essay.{kind}", stream.getvalue())
            options = ["--marks", "grades.csv", "--gradebook", "filled.csv", "-o", "scores.csv"]
            command = [sys.executable, "-m", "essaymark", "score", "class.zip", *options]
            seconds = []
            for _ in range(RUNS + 1):  # the first fills the compiler's cache
                start = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                seconds.append(time.perf_counter() - start)
            start = time.perf_counter()
            texts = read_essays(folder / "class.zip").texts
            reading = time.perf_counter() - start
            same = sum(read.split() == text.split() for read, text in zip(texts, essays.texts, strict=True))
            print(
                f"{CLASS} .{kind}: command {statistics.median(seconds[1:]):.1f} s "
                f"(first run {seconds[0]:.1f} s), "
                f"reading {reading:.2f} s, {same} word for word"
            )


if __name__ == "__main__":
    main()
