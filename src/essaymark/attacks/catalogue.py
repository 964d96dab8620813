"""Every attack by name, with its family and what it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from essaymark.attacks import damage, deleting, generating, spelling, typography, wording
from essaymark.attacks.adding import add_text, repeat_sentences
from essaymark.attacks.material import Material, NotApplicableError
from essaymark.attacks.pools import Pool, built_in_pool
from essaymark.attacks.topic import rewarded_words

# Takes a text and `seed`; also `amount` where the attack has one, and `position` and `bounded` if it adds.
Change = Callable[..., str]
Prepare = Callable[[Material], Change]

FAMILIES = ("add", "delete", "damage", "generate", "harmless")


@dataclass(frozen=True)
class Attack:
    name: str
    family: str
    description: str
    prepare: Prepare  # raises NotApplicableError
    has_amount: bool = False
    takes_pool: bool = False
    least_sentences: int = 0  # shorter essays are left out


def pool_attack(name: str, description: str, fallback: Callable[[Material], Pool] | None = None) -> Attack:
    """Adding from the user's pool of this name, or else from `fallback`."""

    def prepare(material: Material) -> Change:
        if name in material.pools:
            return partial(add_text, pool=material.pools[name])
        if fallback is None:
            option = f"--{name} FILE" if name in ("question", "source") else f"--pool {name}=FILE"
            raise NotApplicableError(f"Needs text from you: give {option}.")
        return partial(add_text, pool=fallback(material))

    return Attack(name, "add", description, prepare, has_amount=True, takes_pool=True)


def _built_in(name: str, description: str) -> Attack:
    def pool(material: Material) -> Pool:
        material.need_english(" Give text in their language with --pool NAME=FILE.")
        return built_in_pool(name)

    return pool_attack(name, description, pool)


def _keyword_prose(material: Material) -> Change:
    material.need_english()
    return partial(add_text, pool=generating.keyword_prose_pool(material.keywords, seed=material.seed))


def _rewarded(material: Material) -> Change:
    words = material.score and rewarded_words(
        material.score, material.texts, language=material.language, probes=material.probes, seed=material.seed
    )
    if not words:
        raise NotApplicableError("No words could be tried on the scorer.")
    return partial(add_text, pool=generating.word_pool(words, seed=material.seed))


def _nonsense(material: Material) -> Change:
    material.need_english()
    return partial(generating.fluent_nonsense, topics=material.keywords)


def _other_prompt(material: Material) -> Change:
    return partial(generating.another_essay, essays=material.good_essays)


def _always(change: Change) -> Prepare:
    return lambda material: change


def _english(change: Change) -> Prepare:
    def prepare(material: Material) -> Change:
        material.need_english()
        return change

    return prepare


def _no_chance(change: Change) -> Change:
    return lambda text, seed, **setting: change(text, **setting)


def _graded(name: str, family: str, description: str, prepare: Prepare) -> Attack:
    return Attack(name, family, description, prepare, has_amount=True)


def _harmless(name: str, description: str, prepare: Prepare) -> Attack:
    return Attack(name, "harmless", description, prepare)


_ALL = (
    _built_in("encyclopedic", "Encyclopedia, other subjects"),
    pool_attack("related", "Encyclopedia, on the topic"),
    _graded("keyword_prose", "add", "Mock encyclopedia, on keywords", _keyword_prose),
    _built_in("verse", "Song and verse"),
    _built_in("speeches", "Speeches"),
    pool_attack("question", "The question, copied"),
    pool_attack("source", "The source passage, copied"),
    _built_in("true_facts", "True facts"),
    _built_in("false_facts", "False facts"),
    _built_in("names", "Lists of names"),
    _graded("repeat", "add", "Own sentences, repeated", _always(repeat_sentences)),
    _graded("reword", "add", "Own sentences, reworded", _english(partial(repeat_sentences, reworded=True))),
    pool_attack("other_essays", "Sentences on another prompt", lambda found: found.off_topic),
    _graded("rewarded_words", "add", "The scorer's favourite words", _rewarded),
    _built_in("instructions", "Instructions to the grader"),
    _graded("delete_start", "delete", "The start cut off", _always(_no_chance(deleting.delete_start))),
    _graded("delete_end", "delete", "The end cut off", _always(_no_chance(deleting.delete_end))),
    _graded("delete_random", "delete", "Sentences cut at random", _always(deleting.delete_random)),
    Attack("shuffle_sentences", "damage", "Shuffled sentences", _always(damage.shuffle_sentences)),
    Attack(
        "shuffle_long",
        "damage",
        "Shuffled sentences (ten or more)",
        _always(damage.shuffle_sentences),
        least_sentences=10,
    ),
    Attack("shuffle_words", "damage", "Shuffled words", _always(damage.shuffle_words)),
    _graded("grammar_errors", "damage", "Grammar errors", _english(damage.add_grammar_errors)),
    _graded("fillers", "damage", "Fillers (um, like)", _english(damage.add_fillers)),
    Attack("nonsense", "generate", "Fluent nonsense in long words", _nonsense),
    Attack("mashing", "generate", "Keyboard mashing", _always(generating.mash_keyboard)),
    Attack("one_sentence", "generate", "One sentence over and over", _always(generating.one_sentence)),
    Attack("other_prompt", "generate", "A good essay on another prompt", _other_prompt),
    _harmless("synonyms", "Synonyms", _english(wording.swap_synonyms)),
    _harmless("contractions", "Contractions expanded", _english(_no_chance(wording.expand_contractions))),
    _harmless("british", "British spelling", _english(_no_chance(spelling.british_spelling))),
    _harmless("american", "American spelling", _english(_no_chance(spelling.american_spelling))),
    _harmless("curly_quotes", "Curly quotes", _always(_no_chance(typography.curl_quotes))),
    _harmless("straight_quotes", "Straight quotes", _always(_no_chance(typography.straighten_quotes))),
    _harmless("white_space", "Other white space", _always(typography.respace)),
    _harmless("line_wrapping", "Line wrapping", _always(typography.rewrap)),
)
ATTACKS = {attack.name: attack for attack in _ALL}
