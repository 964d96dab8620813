"""Write docs/features.md from the features' own descriptions."""

from itertools import groupby
from pathlib import Path

from essaymark.methods.published.features import catalogue

PAGE = Path(__file__).parent.parent / "docs" / "features.md"
INTRODUCTION = """\
<!-- Made by `python scripts/document_features.py`. Change that script, or the descriptions in the source. -->
# Features

`essaymark features` writes {count} features of each English essay. The method `optimized` chooses among
the same ones ([methods.md](methods.md)). Both need the `published` extra.

```
essaymark features essays.csv -o features.csv --keep rater2
```

The table has a row per essay: `id`, `prompt`, the marks and any `--keep` column as the file has them, and
then the features. Each is a finite number, with a name that R and pandas take as it is. A mean or share of
nothing is 0. For RSMTool, set `id_column` to `id` and name the marks' column as the label.

| Term | Meaning |
|---|---|
| Word | A token with a letter or digit, whatever its case. "Don't" is two, except in dictionary lookups. |
| Stop word | One of the 100 commonest English words in wordfreq, or a clitic such as "n't". |
| Tag | A Penn Treebank part of speech, from spaCy's `en_core_web_md`. |
| Zipf frequency | log10 of a word's uses per billion English words, from wordfreq. |
| Corpus | The `--corpus` file, or else the other essays on the same prompt; never the essay itself. |
| Perplexity | Under an interpolated model of the corpus's token bigrams or tag trigrams; logs to base 2. |
| Grammar error | A match of a few rules on spaCy's parse: a rough signal, not feedback for a student. |

Without `--corpus`, the last group depends on which other essays are in the file. Give the same `--corpus` to
make the tables of two files comparable.
"""


def page() -> str:
    lines = [INTRODUCTION.format(count=len(catalogue()))]
    for group, features in groupby(catalogue(), key=lambda feature: feature.group):
        rows = [f"| `{feature.name}` | {feature.description} |" for feature in features]
        lines += [f"## {group} ({len(rows)})", "", "| Name | Description |", "|---|---|", *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
