"""Telling people's marks from a model's scores, in a table that essaymark wrote."""

from essaymark.essays.columns import Header, name_key


def by_column(header: Header, score: int) -> int | None:
    """The column that says who gave the scores in this one, if the table is one of our results."""
    name = header.keys[score]
    for by, raw in ((f"{name}_by", f"{name}_raw"), ("by", "raw" if name == "score" else "")):
        if raw and {name_key(by), name_key(raw)} <= set(header.keys):
            return header.keys.index(name_key(by))
    return None


def human_only(cells: list[str], by: list[str], column: str, notes: list[str]) -> list[str]:
    """The cells, with a model's scores blank: learning from them would only confirm the model to itself."""
    marks = ["" if who.casefold() == "model" else cell for cell, who in zip(cells, by, strict=True)]
    if count := marks.count("") - cells.count(""):
        notes.append(
            f"{count:,} scores in '{column}' are by a model, and are not taken as marks. Where a person has "
            "checked or changed one, change 'model' to 'human' in its row."
        )
    return marks
