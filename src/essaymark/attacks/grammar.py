"""Two small English grammars that write about any keywords without saying anything."""

import re
from collections.abc import Mapping, Sequence
from random import Random

from essaymark.attacks.pieces import capitalised

Grammar = Mapping[str, Sequence[str]]


def _rules(**choices: str) -> Grammar:
    return {name: [choice.strip() for choice in listing.split("|")] for name, listing in choices.items()}


ORNATE = _rules(
    opening="""the question of {topic} has {adverb} {verbed} {thing}, and it will forever {verb} {thing}.
    | no {noun} is more {adjective} than the {noun} that surrounds {topic}.
    | to contemplate {topic} is to {verb} {thing}, {clause}.""",
    sentence="""{link}, {thing} {verbs} {thing}.
    | {thing}, {clause}, {adverb} {verbs} the {noun} of {topic}.
    | although {thing} may {verb} {topic}, {thing} remains {adjective} and {adjective}.
    | {scholars} have {adverb} maintained that {thing} {verbs} {thing}.
    | {link}, the {noun} of {topic} is not merely {adjective} but {adverb} {adjective}.
    | insofar as {thing} {verbs} {topic}, we must {verb} both {noun} and {noun}.
    | it is {adjective} to {verb} {topic} without {adjective} {noun}; {link}, {thing} {verbs} {thing}.
    | my own {noun} was {adverb} {verbed} by {thing}, {clause}.
    | the more we {verb} {topic}, the more {adjective} our {noun} becomes.
    | what {scholars} call {thing} is {adverb} {verbed} by {topic} and {topic}.""",
    closing="""in conclusion, {thing} will {adverb} {verb} the {noun} of {topic}.
    | ultimately, only {thing} can {verb} {topic} and its {adjective} {noun}.""",
    thing="""the {adjective} {noun} | the {noun} of {topic} | {adjective} {noun}
    | the {adjective} {noun} of {topic} | every {adverb} {adjective} {noun} | the {noun} of {noun}""",
    clause="""which {verbs} {thing} | notwithstanding {thing} | {adverb} {verbed} by {thing}
    | whether {adjective} or {adjective}""",
    link="""consequently | nevertheless | furthermore | paradoxically | by the same token | accordingly
    | conversely | for instance | in the final analysis""",
    scholars="epistemologists | theoreticians | rhetoricians | metaphysicians | commentators",
    noun="""amalgamation | verisimilitude | juxtaposition | equanimity | perspicacity | circumlocution
    | dichotomy | hegemony | obfuscation | predilection | quintessence | recalcitrance | serendipity
    | ubiquity | vicissitude | magnanimity | concatenation | disquisition | efflorescence | exigency
    | idiosyncrasy | intransigence | munificence | ostentation | parsimony | promulgation | propinquity
    | rapprochement | sagacity | solipsism | temerity | trepidation | approbation | cognizance | conundrum
    | delineation | fecundity | inculcation | paradigm | plenitude | reciprocity | supposition""",
    adjective="""ineffable | multifarious | perfunctory | quixotic | sanctimonious | surreptitious
    | antediluvian | assiduous | capricious | deleterious | ephemeral | fastidious | grandiloquent
    | heterogeneous | incontrovertible | inexorable | labyrinthine | mellifluous | meretricious | nebulous
    | obstreperous | pellucid | pernicious | prodigious | recondite | salubrious | tendentious
    | transcendental | unequivocal | vociferous | axiomatic | concomitant | dialectical | esoteric""",
    stem="""ameliorat | exacerbat | elucidat | promulgat | substantiat | repudiat | corroborat | attenuat
    | adumbrat | circumscrib | disseminat | encapsulat | epitomiz | extrapolat | galvaniz | inculcat
    | necessitat | obviat | perpetuat | precipitat | recapitulat | subjugat | supersed | vitiat""",
    verb="{stem}e",
    verbs="{stem}es",
    verbed="{stem}ed",
    adverb="""indubitably | ostensibly | inexorably | assiduously | intrinsically | perennially | manifestly
    | irrevocably | punctiliously | unequivocally | axiomatically | inadvertently | vehemently""",
)

ENCYCLOPEDIC = _rules(
    sentence="""the term {topic} was first recorded in {place} in the {century} century.
    | the study of {topic} emerged as a distinct branch of {field} during the {century} century.
    | in {field}, a distinction is commonly drawn between {topic} and {topic}.
    | {sources} from {place} {suggest} that the {aspect} of {topic} varied {greatly} between regions.
    | the {aspect} of {topic} is {usually} classified according to {aspect}, {aspect} and {aspect}.
    | a survey published in {year} examined the relationship between {topic} and {topic} in {place}.
    | by {year}, the {aspect} of {topic} had become a subject of {field}.
    | definitions of {topic} vary {greatly}.
    | {sources} {usually} mention {topic}.
    | several theories have been proposed to account for the {aspect} of {topic}, but none is accepted.
    | the earliest known references to {topic} appear in {sources} compiled in {place}.
    | modern research on {topic} draws on {field} and {field}, and is {usually} concerned with {aspect}.
    | an international commission on {topic} was established in {year}.""",
    place="""western Europe | North America | East Asia | the Mediterranean | Scandinavia | South Asia
    | the Low Countries | West Africa | the Andes""",
    century="fifteenth | sixteenth | seventeenth | eighteenth | nineteenth | twentieth",
    year="1868 | 1894 | 1907 | 1923 | 1936 | 1951 | 1964 | 1978 | 1985 | 1999",
    field="sociology | economics | anthropology | psychology | public policy | geography | linguistics | law",
    sources="official records | early treatises | statistical reports | reference works | archival documents",
    suggest="suggest | indicate | show",
    aspect="origin | function | distribution | development | structure | regulation | prevalence | influence",
    greatly="considerably | widely | substantially",
    usually="generally | typically | frequently | conventionally",
)


def write_sentence(grammar: Grammar, rule: str, topics: Sequence[str], rng: Random) -> str:
    """Expand one rule of the grammar, with one of `topics` wherever it says {topic}."""

    def expand(name: str) -> str:
        if name == "topic":
            return rng.choice(topics)
        return re.sub(r"\{(\w+)\}", lambda slot: expand(slot[1]), rng.choice(grammar[name]))

    return capitalised(expand(rule))
