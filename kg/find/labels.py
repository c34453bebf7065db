"""Link each stored label, once, to the synsets that it denotes, so that a search only follows edges."""

from collections.abc import Iterable, Mapping

from kgctl import cypher
from kgctl.align import phrases
from kgctl.align.glosses import genus, likeness
from kgctl.align.labels import GLOSS_HOPS, VisualRule
from kgctl.align.lexicon import Lexicon
from kgctl.align.meanings import Interpreter, Meaning
from kgctl.align.senses import Doubt
from kgctl.errors import DatabaseError
from kgctl.progress import Progress
from kgctl.store.database import Database, overlapped
from kgctl.store.schema import record, recorded

# Raise this when a change here or in kgctl.align should make stored labels be read again.
READING_VERSION = 1
BATCH_LABELS = 5000
COLOURS = frozenset({"black", "blue", "brown", "gray", "green", "grey", "red", "white", "yellow"})


def link_labels(database: Database, lexicon: Lexicon, progress: Progress) -> None:
    """Bring the `DENOTES` edges up to date. This costs two small reads if no source has changed."""
    sources = database.read("labels_revisions")
    state = repr([READING_VERSION, *map(tuple, sources)])
    before = recorded(database, "labels")
    if state == before and not any(source["is_incomplete"] for source in sources):
        return
    if before is None:
        _create_indexes(database)
    unread = sorted(text for (text,) in database.read("labels_unread", version=READING_VERSION))
    if len(unread) > BATCH_LABELS:
        progress.say(f"Reading {len(unread):,} new labels, once...")
    reader = LabelReader(lexicon)
    batches = (reader.rows(unread[at : at + BATCH_LABELS]) for at in range(0, len(unread), BATCH_LABELS))
    for _ in overlapped(
        lambda rows: database.write("labels_link", labels=rows, version=READING_VERSION), batches, workers=1
    ):
        pass
    record(database, "labels", state)


def head_words(label: str, meaning: Meaning, lexicon: Lexicon) -> list[str]:
    """The words of `label` that name the thing: ["traffic", "lights"] of "red traffic lights"."""
    phrase = phrases.parse(label, lexicon.inflections)
    runs = [phrase.whole] + [
        phrase.core[len(meaning.modifiers) : end] for end in range(len(phrase.core), 0, -1)
    ]
    written = next((run for run in runs if " ".join(run) in meaning.terms), None)
    return written or sorted(meaning.terms, key=len)[-1:]  # the second half of a word such as "firetruck"


class LabelReader:
    """What labels denote. Alignment asks what a label may mean; a search needs what it most likely does."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._interpreter = Interpreter(lexicon)
        self._rule = VisualRule(lexicon)

    def meanings(self, labels: Iterable[str]) -> dict[str, Meaning]:
        found = self._interpreter.interpret((label, ()) for label in labels)
        return {label: meaning for (label, _), meaning in found.items()}

    def rows(self, labels: Iterable[str]) -> list[tuple[str, list[str], str | None, list[str]]]:
        """Each label, the words that describe its thing, its head if WordNet lacks that, and its synsets."""
        meanings = self.meanings(labels)
        denoted = self.denoted(meanings)
        rows = []
        for label, meaning in meanings.items():
            head = head_words(label, meaning, self._lexicon)
            unknown = " ".join(head) if head and not meaning.senses else None
            rows.append((label, [*meaning.modifiers, *head, *meaning.numbers], unknown, denoted[label]))
        return rows

    def denoted(self, meanings: Mapping[str, Meaning]) -> dict[str, list[str]]:
        """Each label's main senses, then the broader ones that WordNet's hierarchy fails to give them."""
        things = {
            label: (" ".join(head_words(label, meaning, self._lexicon)), tuple(_main(meaning)))
            for label, meaning in meanings.items()
        }
        proposed = {thing: self._broader_words(*thing) for thing in set(things.values())}
        words = {word for found in proposed.values() for word in found}
        self._rule.prepare((text, ()) for text in words | {head for head, _ in proposed})
        broader = {thing: self._broader_senses(thing[0], found) for thing, found in proposed.items()}
        return {label: list(dict.fromkeys([*thing[1], *broader[thing]])) for label, thing in things.items()}

    def _broader_words(self, head: str, senses: Iterable[str]) -> dict[str, str]:
        """Words that the thing may be a kind of, with its category: its head's last, its glosses' genus."""
        words = {}
        for sense in senses:
            entry = self._lexicon.synsets[sense]
            near = [name for name, path in self._lexicon.paths(sense).items() if len(path) <= GLOSS_HOPS]
            found = [word for name in near for word in genus(self._lexicon.synsets[name].gloss)]
            for word in [*head.split()[1:][-1:], *found]:
                if word.isalpha() and word not in likeness(entry.gloss):  # a teddy bear is no bear
                    words[word] = entry.category
        return words

    def _broader_senses(self, head: str, words: Mapping[str, str]) -> list[str]:
        found = []
        for word, category in words.items():
            match = self._rule.compare((head, ()), (word, ()))
            # WordNet's "black cat" is a marten, but on a box it is a cat.
            is_coloured = head.removesuffix(f" {word}") in COLOURS
            if is_coloured or (match and match.narrower == 1 and not match.reason.startswith("hypernym")):
                found += [
                    sense
                    for sense, doubt in self._interpreter.senses([word]).items()
                    if doubt <= Doubt.LIKELY
                    and (is_coloured or self._lexicon.synsets[sense].category == category)
                ][:1]
        return found


def _main(meaning: Meaning) -> list[str]:
    return [sense for sense, doubt in meaning.senses.items() if doubt == Doubt.MAIN]


def _create_indexes(database: Database) -> None:
    for statement in cypher.load("find_indexes").split(";"):
        try:
            database.execute(statement, {}, write=True)
        except DatabaseError:  # IF NOT EXISTS does not cover two clients that create one index at once
            database.execute(statement, {}, write=True)
