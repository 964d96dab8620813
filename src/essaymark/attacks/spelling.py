"""British and American spelling, for words that have one meaning under each spelling."""

from collections.abc import Mapping

from essaymark.attacks.pieces import LETTERS, cased_like, sentence_starts

# Stems, then each pair of endings as American/British.
_FAMILIES = (
    (
        "col fav flav hon lab neighb behavi harb rum sav endeav arm od vap",
        "or/our ors/ours ored/oured oring/ouring",
    ),
    ("hum", "or/our"),
    ("fav", "orite/ourite orites/ourites orable/ourable"),
    ("col", "orful/ourful"),
    ("hon", "orable/ourable"),
    ("neighb", "orhood/ourhood orhoods/ourhoods"),
    ("behavi", "oral/oural"),
    ("cent theat lit fib kilomet centimet", "er/re ers/res"),
    (
        "real organ recogn apolog critic memor social special summar emphas civil visual priorit minim "
        "maxim util symbol custom character author modern sympath categor familiar general",
        "ize/ise ized/ised izing/ising ization/isation izations/isations",
    ),
    ("real organ recogn apolog critic memor social summar symbol", "izes/ises"),
    ("anal paral", "yze/yse yzed/ysed yzing/ysing"),
    ("travel cancel label model fuel signal", "ed/led ing/ling"),
    ("travel", "er/ler ers/lers"),
    ("counsel", "or/lor ors/lors ing/ling"),
    ("def off", "ense/ence enses/ences"),
    ("", "gray/grey jewelry/jewellery pajamas/pyjamas cozy/cosy skeptical/sceptical aluminum/aluminium"),
    ("", "mustache/moustache marvelous/marvellous skillful/skilful fulfill/fulfil enroll/enrol"),
    ("", "airplane/aeroplane airplanes/aeroplanes plow/plough mold/mould maneuver/manoeuvre"),
)
_BRITISH = {
    stem + american: stem + british
    for stems, endings in _FAMILIES
    for stem in stems.split() or [""]
    for american, british in (pair.split("/") for pair in endings.split())
}
# Only this way round: a meter, a program, a tire, a check and practice are British words too.
_AMERICAN = {british: american for american, british in _BRITISH.items()} | {
    "metre": "meter",
    "metres": "meters",
    "programme": "program",
    "programmes": "programs",
    "tyre": "tire",
    "tyres": "tires",
    "cheque": "check",
    "practise": "practice",
    "practised": "practiced",
    "practising": "practicing",
    "licence": "license",
    "learnt": "learned",
}


def british_spelling(text: str) -> str:
    """color becomes colour, and realize realise. Names such as Pearl Harbor keep their spelling."""
    return _respelled(text, _BRITISH)


def american_spelling(text: str) -> str:
    """colour becomes color, and realise realize. Names such as the Labour Party keep their spelling."""
    return _respelled(text, _AMERICAN)


def _respelled(text: str, spellings: Mapping[str, str]) -> str:
    starts = {0, *sentence_starts(text)}
    return LETTERS.sub(
        lambda word: (
            cased_like(word[0], spellings[word[0].lower()])
            if word[0].lower() in spellings and (word[0].islower() or word.start() in starts)
            else word[0]
        ),
        text,
    )
