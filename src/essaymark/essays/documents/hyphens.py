"""Whether a hyphen at the end of a printed line was typed, as in well-known, or only divides a word."""

import re

BREAK = "\ufffe"  # stands for such a hyphen

# On the Zipf scale, where 3 is once in a million words.
KNOWN_WORD, COMMON_WORD = 2.0, 3.2

_BROKEN = re.compile(rf"(?<!\w)(\w+){BREAK}(?=(\w+))")


def mend_hyphens(text: str) -> str:
    if BREAK not in text:
        return text
    from wordfreq import zipf_frequency

    def zipf(word: str) -> float:
        return zipf_frequency(word, "en")

    def are_words(*halves: str) -> bool:
        return min(map(zipf, halves)) >= max(KNOWN_WORD, zipf("".join(halves)))

    lower = text.lower()
    used = set(re.findall(rf"(?<![\w{BREAK}])\w+(?![\w{BREAK}])", lower))
    compounds = set(re.findall(r"(?<!\w)(\w+)-(?=(\w+))", lower))
    # Word processors divide words only when asked to, and then do it often.
    divided = sum(not are_words(*halves) for halves in _BROKEN.findall(lower))

    def mend(broken: re.Match[str]) -> str:
        first, second = broken[1].lower(), broken[2].lower()
        whole = first + second
        if (
            (first, second) in compounds
            or not (first[-1] + second[0]).isalpha()
            or broken[2][0].isupper() > broken[1].isupper()
        ):
            is_typed = True
        else:
            is_word = whole in used or zipf(whole) >= (KNOWN_WORD if divided else COMMON_WORD)
            is_typed = not is_word and are_words(first, second)
        return broken[1] + "-" * is_typed

    return _BROKEN.sub(mend, text).replace(BREAK, "-")
