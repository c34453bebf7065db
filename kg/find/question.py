"""Parse a question such as "man riding brown horse and wearing hat" into things and triples."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from kgctl.align.lexicon import Lexicon
from kgctl.align.phrases import DETERMINERS
from kgctl.errors import InputError
from kgctl.find.words import PREPOSITIONS, Grammar
from kgctl.inflections import COPULAS
from kgctl.records import MAX_TEXT_LENGTH, normalise

MAX_THINGS = 8
ANYTHING = "*"
WILDCARDS = frozenset({ANYTHING, "?", "anything", "something"})
NEGATIONS = frozenset({"no", "not"})
TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|\([^)]*\)|#\w+|[,;*]|[^\s,;*"#\[\]()]+|\S')
SYNSET = re.compile(r"\S+\.n\.\d\d")


@dataclass(eq=False)
class Thing:
    """An object to look for. With no `words`, any object will do."""

    words: list[str]
    tag: str = ""
    attributes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return " ".join(self.words)

    def __str__(self) -> str:
        return f"({' '.join([*self.attributes, self.label or ANYTHING])}{self.tag})"


class Triple(NamedTuple):
    subject: Thing
    lemmas: tuple[str, ...]
    """The predicates that will do; with none, any."""
    object: Thing

    def __str__(self) -> str:
        return f"{self.subject} [{'|'.join(self.lemmas) or ANYTHING}] {self.object}"


@dataclass
class Question:
    things: list[Thing] = field(default_factory=list)
    triples: list[Triple] = field(default_factory=list)

    @property
    def unrelated(self) -> list[Thing]:
        related = {thing for triple in self.triples for thing in (triple.subject, triple.object)}
        return [thing for thing in self.things if thing not in related]

    def __str__(self) -> str:
        return ", ".join(map(str, [*self.triples, *self.unrelated]))


def tokenise(text: str) -> list[str]:
    """Split a question, and refuse one that cannot be read whatever its words are."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"a question has at most {MAX_TEXT_LENGTH:,} characters")
    text = re.sub(r"[\u201c\u201d]", '"', text.encode(errors="replace").decode()).lower().strip()
    tokens: list[str] = []
    for token in TOKEN.findall(re.sub(r"(?<=\w)[.?!]+$", "", text)):
        if token in '"[]()#':
            raise InputError(f"the question has a stray {token}")
        if token in NEGATIONS or token == "or":
            raise InputError(f"find cannot read {token!r}; if it is part of a label, put the label in quotes")
        tokens += [token] if token[0] in '"[(' or SYNSET.fullmatch(token) else normalise(token).split()
    if not any(re.search(r"[^\s,;\"]", token) for token in tokens):
        raise InputError('the question is empty; try "person riding animal"')
    return tokens


def parse(tokens: list[str], lexicon: Lexicon) -> Question:
    question = _Parser(tokens, lexicon).question
    if not 0 < len(question.things) <= MAX_THINGS:
        raise InputError(f"a question names 1 to {MAX_THINGS} things, and this has {len(question.things)}")
    return question


class _Parser:
    def __init__(self, tokens: list[str], lexicon: Lexicon) -> None:
        self.question = Question()
        self._grammar = Grammar(tokens, lexicon)
        self._lemma = lexicon.inflections.predicate_lemma
        self._subject: Thing | None = None
        self._ended_with_triple = False
        for joint, words in self._clauses(tokens):
            self._add_clause(joint, *self._split(words, may_open_with_verb=joint == "and"))

    def _clauses(self, tokens: list[str]) -> list[tuple[str, list[str]]]:
        clauses: list[tuple[str, list[str]]] = [(",", [])]
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            words = clauses[-1][1]
            if token not in (",", ";", "and"):
                words.append(token)
            elif not (words and all(map(self._grammar.is_adjective, (words[-1], following)))):
                clauses.append((token, []))  # but "black and white cat" goes on
        return [clause for clause in clauses if clause[1]]

    def _split(self, words: list[str], may_open_with_verb: bool) -> tuple[list[list[str]], list[str]]:
        """Noun phrases, of which the first and last may be empty, and the predicates between them."""
        nouns: list[list[str]] = [[]]
        predicates: list[str] = []
        while words:
            noun, length = nouns[-1], 0
            if words[0][0] == "[":
                length = 1
            elif noun and words[0] == ANYTHING:  # "man * horse", but "red * on table"
                follows = words[1:] and not self._grammar.predicate_length([ANYTHING], words[1:])
                length = int(bool(follows) or not self._grammar.is_adjective(noun[-1]))
            elif noun or (not predicates and (may_open_with_verb or words[0] in PREPOSITIONS)):
                length = self._grammar.predicate_length(noun, words)
            if length:
                predicates.append(" ".join(words[:length]))
                nouns.append([])
            elif words[0] not in DETERMINERS or len(words) == 1:
                noun.append(words[0])
            words = words[length or 1 :]
        return nouns, predicates

    def _add_clause(self, joint: str, nouns: list[list[str]], predicates: list[str]) -> None:
        triples = self.question.triples
        if joint == "and" and self._ended_with_triple and not predicates:  # "wearing hat and scarf"
            subject, lemmas, last = triples[-1]
            triples.append(Triple(subject, lemmas, self._thing(nouns[0], [subject, last])))
            return
        subject = (not nouns[0] and self._subject) or self._thing(nouns[0], [])
        self._subject = previous = subject
        self._ended_with_triple = bool(predicates) and predicates[-1] not in COPULAS
        for predicate, noun in zip(predicates, nouns[1:], strict=True):
            if predicate in COPULAS:  # "horse is brown"
                subject.attributes += noun
                continue
            # A verb goes with the clause's subject, and a preposition with the thing just before it.
            start = previous if predicate.split()[0] in PREPOSITIONS else subject
            previous = self._thing(noun, [start])
            options = [option for option in predicate.strip("[]").split("|") if option.strip(" *")]
            triples.append(Triple(start, tuple(map(self._lemma, options)), previous))

    def _thing(self, noun: list[str], besides: list[Thing]) -> Thing:
        """The thing that these words named before, or a new one: "man" after "tall man" is that man."""
        tag = "".join(word for word in noun if word[0] == "#")
        words = [part for word in noun if word[0] != "#" for part in word.strip('"').split()]
        thing = Thing(words, tag)
        if noun and not WILDCARDS.isdisjoint(noun):
            thing = Thing([], tag, [word for word in words if word not in WILDCARDS])
        for known in self.question.things:
            is_same = known.words[-len(thing.words) :] == thing.words and bool(thing.words or tag)
            if is_same and known.tag == tag and known not in besides:
                known.attributes += thing.attributes
                return known
        self.question.things.append(thing)
        return thing
