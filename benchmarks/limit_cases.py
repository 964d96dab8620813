"""The inputs for limits.py. Each function makes one of a given size, and says what to run on it.

The sizes are those that the docs state, and are not read from the code.
"""

import csv
import io
import json
import random
import zipfile
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "class.csv"
MIB, GIB = 2**20, 2**30


class Request(NamedTuple):
    verb: str
    path: str
    file: str
    content_type: str = "application/json"


class Case(NamedTuple):
    name: str
    make: Callable[[Path, int], list]
    limit: int
    said: str  # a part of the refusal
    large: tuple[bool | None, bool | None] = False, False  # under and over; None is too large to try


CASES: list[Case] = []


def limit(
    name: str, size: int, said: str, large: tuple[bool | None, bool | None] = (False, False)
) -> Callable:
    def add(make: Callable) -> Callable:
        CASES.append(Case(name, make, size, said, large))
        return make

    return add


def prose(characters: int, seed: int = 0) -> str:
    """The example class's sentences in a random order, with nothing that CSV would have to escape."""
    with EXAMPLE.open(encoding="utf-8") as file:
        text = " ".join(" ".join(row["essay"] for row in csv.DictReader(file)).split())
    sentences = text.replace('"', "").encode("ascii", "ignore").decode().split(". ")
    return ". ".join(random.Random(seed).choices(sentences, k=characters // 20 + 5))[: characters - 1] + "."


def filler(size: int, byte: bytes = b" ") -> Iterable[bytes]:
    return chain(repeat(byte * MIB, size // MIB), [byte * (size % MIB)])


def write(path: Path, parts: Iterable[bytes]) -> str:
    with path.open("wb") as file:
        file.writelines(parts)
    return path.name


def pack(path: Path, members: Iterable[tuple[str, Iterable[bytes]]]) -> str:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in members:
            with archive.open(name, "w", force_zip64=not isinstance(parts, list)) as file:
                file.writelines(parts)
    return path.name


def score(name: str, output: str = "out.csv") -> list[str]:
    return ["score", name, "-m", "../model", "-o", output]


def table(folder: Path, rows: Iterable[str], header: str = "id,essay") -> str:
    return write(folder / "in.csv", (f"{row}\n".encode() for row in chain([header], rows)))


def marked(folder: Path, count: int, levels: int = 6, groups: int = 2) -> str:
    text = prose(1000 + 40 * count)
    rows = (
        f'{row},"{text[40 * row :][: 200 + 3 * (row % levels)]}",{row % levels},g{row % groups}'
        for row in range(count)
    )
    return table(folder, rows, "id,essay,score,room")


@limit("An essay: 1,000,000 characters", 1_000_000, "limit is 1,000,000")
def long_essay(folder, size):
    return score(table(folder, [f'a,"{prose(size)}"']))


@limit("The same, as one word", 1_000_000, "limit is 1,000,000")
def long_word(folder, size):
    return score(table(folder, ["a," + "é" * size]))


@limit("The same, to explain", 1_000_000, "limit is 1,000,000")
def long_essay_explained(folder, size):
    return ["explain", table(folder, [f'a,"{prose(size)}"']), "-m", "../model", "-o", "pages"]


@limit("A table's line: 20,000,000 characters", 20_000_000, "limit of 20,000,000")
def long_line(folder, size):
    """Lines are measured as each block is read, so the one that is over is over by a block or two."""
    return score(table(folder, ["a,An essay.,".ljust(size + MIB * (size % 2), "x")], "id,essay,other"))


@limit("Rows: 5,000,000", 5_000_000, "limit of 5,000,000", (True, True))
def many_rows(folder, size):
    return score(table(folder, (f"{row},Yes." for row in range(size))))


@limit("A table that is read whole: 4 GiB", 4 * GIB, "limit is 4 GiB", (True, False))
def large_table(folder, size):
    path, wide = (
        folder / "in.csv",
        [f"{row},An essay of {'few ' * (row % 6)}words.,{row % 6}," for row in range(512)],
    )
    if size > 4 * GIB:
        with path.open("wb") as file:
            file.truncate(size)  # which takes no room
    else:
        table(folder, (row.ljust(size // 512 - 2, "x") for row in wide), "id,essay,score,other")
    return ["train", path.name, "-o", "new"]


@limit("A streamed table: 256 GiB", 256 * GIB, "limit is 256 GiB", (None, False))
def huge_table(folder, size):
    with (folder / "in.csv").open("wb") as file:
        file.truncate(size)
    return score("in.csv")


def workbook(
    folder: Path, far: int = 1, change: Callable[[bytes, int], Iterable[bytes]] = lambda sheet, _: [sheet]
) -> str:
    """Two essays, the second in row `far`. `change` gets the sheet and the size of the whole."""
    import xlsxwriter

    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "essay"])
        sheet.write_row(far, 0, ["a", prose(500), *[None] * 197, "far"])
    with zipfile.ZipFile(content) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    whole = sum(map(len, parts.values()))
    members = ((name, change(part, whole) if "sheet1" in name else [part]) for name, part in parts.items())
    return pack(folder / "in.xlsx", members)


@limit("A workbook, unpacked: 4 GiB", 4 * GIB, "limit is 4 GiB", (True, True))
def large_workbook(folder, size):
    return score(workbook(folder, change=lambda sheet, whole: chain([sheet], filler(size - whole))))


@limit("A sheet's rectangle: 100,000,000 cells", 500_000, "limit is 100,000,000", (True, False))
def wide_sheet(folder, size):
    return score(workbook(folder, size - 1))


@limit("The same, in a sheet that states a smaller one", 500_000, "limit is 100,000,000", (None, False))
def lying_sheet(folder, size):
    return score(workbook(folder, size - 1, lambda sheet, _: [sheet.replace(f"A1:GR{size}".encode(), b"A1")]))


@limit("A written workbook: 1,048,576 rows", 1_048_575, "holds 1,048,576", (True, True))
def long_workbook(folder, size):
    return score(table(folder, (f"{row},Yes." for row in range(size))), "out.xlsx")


@limit("A written cell: 32,767 characters", 32_767, "32,767")
def long_cell(folder, size):
    return score(table(folder, [f"{'a' * size},An essay."]), "out.xlsx")


@limit("A scale: 100,000 levels", 100_000, "100,000 levels")
def fine_scale(folder, size):
    return ["evaluate", marked(folder, 60), "--scale", f"0..{size - 1}", "-o", "report.html"]


@limit("Folds: 200", 200, "to 200")
def many_folds(folder, size):
    return ["evaluate", marked(folder, 201), "-k", str(size), "--method", "length", "--no-guards"]


@limit("Resamples: 10,000", 10_000, "10,000")
def many_resamples(folder, size):
    return ["evaluate", marked(folder, 60), "--method", "length", "--resamples", str(size)]


@limit("Groups: 100", 100, "at most 100")
def many_groups(folder, size):
    return ["evaluate", marked(folder, 202, groups=size), "--method", "length", "--group", "room"]


@limit("A classifier's levels: 201", 201, "takes 201", (True, True))
def many_classes(folder, size):
    return ["train", marked(folder, 2 * size, levels=size), "--method", "naive-bayes", "-o", "new"]


@limit("Documents: 100,000 files", 100_000, "limit of 100,000", (True, False))
def many_files(folder, size):
    return score(pack(folder / "in.zip", ((f"{at}.txt", [b"This is an essay."]) for at in range(size))))


@limit("Documents, unpacked: 2 GiB", 2 * GIB, "limit of 2 GiB", (True, True))
def large_zip(folder, size):
    essay = prose(500).encode()
    sizes = [64 * MIB] * 32 + [1] * (size - 2 * GIB)
    members = (
        (f"{at}.txt", chain([essay[:each]], filler(max(each - 500, 0)))) for at, each in enumerate(sizes)
    )
    return score(pack(folder / "in.zip", members))


@limit("A document: 64 MiB", 64 * MIB, "limit is 64 MiB")
def large_document(folder, size):
    start = f'<p>{prose(500)}</p><img src="data:image/png;base64,'.encode()
    return score(write(folder / "in.html", chain([start], filler(size - len(start) - 2, b"A"), [b'">'])))


@limit("A document's tags: 2,000,000", 2_000_000, "limit is 2,000,000")
def many_tags(folder, size):
    return score(write(folder / "in.html", [prose(500).encode(), b"<br>" * size]))


@limit("An RTF document without its pictures: 8 MiB", 8 * MIB, "limit of 8 MiB")
def large_rtf(folder, size):
    start = b"{\\rtf1 " + prose(500).encode()
    return score(write(folder / "in.rtf", [(start + b"{}" * (size // 2 - 500)).ljust(size - 1), b"}"]))


@limit("A document's text: 1,000,000 characters", 1_000_000, "limit is 1,000,000")
def long_document(folder, size):
    return score(write(folder / "in.txt", [prose(size).encode()]))


@limit("A document's XML part: 16 MiB", 16 * MIB, "limit is 16 MiB")
def large_part(folder, size):
    start = '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>'
    start, end = f"{start}<p><r><t>{prose(500)}</t></r></p>".encode(), b"</body></document>"
    count, rest = divmod(size - len(start + end), 20)
    return score(
        pack(
            folder / "in.docx",
            [("word/document.xml", [start, b"<proofErr a='word'/>" * count, b" " * rest, end])],
        )
    )


@limit("Documents in zips within each other: 2", 2, "inside 2 others")
def nested_zips(folder, size):
    name, content = "a.txt", prose(500).encode()
    for _ in range(size):
        name = pack(folder / "in.zip", [(name, [content])])
        content = (folder / name).read_bytes()
    return score(name)


@limit("A PDF document: 200 pages", 200, "limit is 200")
def long_pdf(folder, size):
    from reportlab.pdfgen.canvas import Canvas

    pdf, text = Canvas(str(folder / "in.pdf")), prose(size * 3200)
    for line in range(size * 40):
        pdf.drawString(72, 750 - 16 * (line % 40), text[80 * line : 80 * line + 80])
        if line % 40 == 39:
            pdf.showPage()
    pdf.save()
    return score("in.pdf")


def grown_model(
    folder: Path, grow: Callable[[dict[str, bytes]], Iterable[tuple[str, Iterable[bytes]]]]
) -> list[str]:
    with zipfile.ZipFile(folder.parent / "model") as old:
        name = pack(folder / "grown", grow({name: old.read(name) for name in old.namelist()}))
    return ["score", table(folder, [f'a,"{prose(500)}"']), "-m", name, "-o", "out.csv"]


@limit("A model, unpacked: 4 GiB", 4 * GIB, "limit of 4 GiB", (None, True))
def large_model(folder, size):
    def grow(parts):
        rest = size - sum(map(len, parts.values()))
        return ((name, chain([part], filler(rest * (name == "0.npy")))) for name, part in parts.items())

    return grown_model(folder, grow)


@limit("A model's JSON: 32 MiB", 32 * MIB, "32 MiB of JSON")
def wordy_model(folder, size):
    def grow(parts):
        start = parts["digests.json"][:-1] + b', "x": ['
        count, rest = divmod(size - len(start) - 3, 3)
        parts["digests.json"] = start + b"[]," * count + b" " * rest + b"0]}"
        return ((name, [part]) for name, part in parts.items())

    return grown_model(folder, grow)


def post(folder: Path, path: str, body: object, size: int = 0, verb: str = "POST") -> Request:
    return Request(verb, path, write(folder / f"{verb}{len(path)}", [json.dumps(body).encode().ljust(size)]))


@limit("API, an essay: 1,000,000 characters", 1_000_000, "1,000,000 characters")
def long_request(folder, size):
    return [post(folder, "/v1/score", {"text": prose(size)})]


@limit("API, a batch: 5,000 essays", 5000, "5,000 essays")
def long_batch(folder, size):
    text = prose(3000 + 200 * size)
    return [post(folder, "/v1/batch", {"essays": [{"text": text[200 * at :][:3000]} for at in range(size)]})]


@limit("API, a body: 16 MiB", 16 * MIB, "16 MiB")
def large_request(folder, size):
    return [post(folder, "/v1/batch", {"essays": [{"text": prose(980_000, at)} for at in range(17)]}, size)]


def upload(folder: Path, name: str, padded_to: int = 0) -> list[Request]:
    """Drop a table on the page, set its scale and give it a mark."""
    start = f'--b\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'.encode()
    content, end = (folder / name).read_bytes(), b"\r\n--b--\r\n"
    lines, rest = divmod(max(padded_to - len(start + content + end), 0), 1000)
    body = write(folder / "form", [start, content, (b" " * 999 + b"\n") * lines, b" " * rest, end])
    return [
        Request("POST", "/api/classes", body, "multipart/form-data; boundary=b"),
        post(folder, "/api/classes/1", {"name": "a", "scale": "0..5", "question": ""}, verb="PUT"),
        post(folder, "/api/classes/1/marks/0", {"mark": "1", "previous": "0"}, verb="PUT"),
    ]


def class_of(folder: Path, lengths: list[int]) -> str:
    text = prose(max(lengths) + 200 * len(lengths))
    rows = (
        f'{at},"A{text[200 * at :][: length - 2]}.",{at % 6 if at < 20 else ""}'
        for at, length in enumerate(lengths)
    )
    return table(folder, rows, "id,essay,score")


@limit("The page, a class: 2,000 essays", 2000, "2,000 essays")
def large_class(folder, size):
    return upload(folder, class_of(folder, [1000 + at for at in range(size)]))


@limit("The page, a class: 20 million characters", 20_000_000, "20,000,000 characters", (True, False))
def long_class(folder, size):
    return upload(folder, class_of(folder, [100_000] * 199 + [size - 19_900_000]))


@limit("The page, an upload: 200 MB", 200 * MIB, "200 MB")
def large_upload(folder, size):
    return upload(folder, class_of(folder, [1000 + 50 * at for at in range(30)]), size)
