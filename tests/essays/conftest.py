import pytest
import xlsxwriter


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def save(content, name="class.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Write sheets of rows. A cell may be a pair of a value and its number format."""

    def save(hidden=(), **sheets):
        path = tmp_path / "class.xlsx"
        with xlsxwriter.Workbook(path) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                if name in hidden:
                    sheet.hide()
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        value, style = cell if isinstance(cell, tuple) else (cell, None)
                        sheet.write(row, column, value, style and book.add_format({"num_format": style}))
        return path

    return save
