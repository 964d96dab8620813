"""Harmless changes of quotes and white space, in any language. No word changes."""

import re
import textwrap

from essaymark.attacks.pieces import chance, sentence_pieces

_STRAIGHT = str.maketrans("‘’‚“”„", "'''\"\"\"")


def curl_quotes(text: str) -> str:
    """Curly quotes and apostrophes, as a word processor types them."""
    for straight, opening, closing in ('"“”', "'‘’"):
        text = re.sub(rf"(?<![^\s(\[—“]){straight}(?=\S)", opening, text).replace(straight, closing)
    return text


def straighten_quotes(text: str) -> str:
    """Straight quotes and apostrophes, as a plain editor types them."""
    return text.translate(_STRAIGHT)


def respace(text: str, *, seed: int = 0) -> str:
    """Two spaces after sentences, stray double and no-break spaces, an indent and Windows line ends."""
    rng = chance(text, seed)
    text = "".join(piece + " " if piece.endswith(" ") else piece for piece in sentence_pieces(text))
    text = re.sub(" ", lambda _: rng.choices((" ", "  ", "\u00a0"), (48, 1, 1))[0], text)
    return re.sub(r"\r?\n", " \r\n", f"\t{text}\n")


def rewrap(text: str, *, seed: int = 0) -> str:
    """Break long lines between words at 60 to 80 characters, as e-mail does. Existing breaks stay."""
    width = chance(text, seed).randint(60, 80)
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in text.splitlines()
    )
