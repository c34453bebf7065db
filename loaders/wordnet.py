"""Princeton's WordNet 3.0 database files, with synsets named as NLTK, Visual Genome and LVIS name them."""

import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from kgctl.errors import InputError
from kgctl.inflections import Inflections

RELEASE = "3.0"
SYNSET_COUNT = 117_659
PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_KEY_PARTS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
POINTERS = {"@": "HYPERNYM", "@i": "HYPERNYM", "#p": "PART_OF", "#m": "MEMBER_OF", "#s": "SUBSTANCE_OF"}
USAGE_POINTER = ";u"
WHOLE_SYNSET = "0000"
# The lexicographer files, by number. Princeton's download names them only in its manual.
CATEGORIES = (
    "adj.all adj.pert adv.all noun.Tops noun.act noun.animal noun.artifact noun.attribute noun.body "
    "noun.cognition noun.communication noun.event noun.feeling noun.food noun.group noun.location "
    "noun.motive noun.object noun.person noun.phenomenon noun.plant noun.possession noun.process "
    "noun.quantity noun.relation noun.shape noun.state noun.substance noun.time verb.body verb.change "
    "verb.cognition verb.communication verb.competition verb.consumption verb.contact verb.creation "
    "verb.emotion verb.motion verb.perception verb.possession verb.social verb.stative verb.weather adj.ppl"
)


class Synset(NamedTuple):
    name: str
    pos: str
    category: str
    gloss: str
    usages: list[str]
    """How the sense is used, such as `slang.n.02`."""
    senses: list[list[Any]]
    """Each term, the rank of this sense among the term's, and its count in the tagged corpus."""


class WordNet(NamedTuple):
    terms: list[str]
    synsets: list[Synset]
    links: list[tuple[str, str, str, bool | None]]
    """Type, start, end, and True where the start is an instance of the end."""


class Files:
    """The database files in a folder or a zip archive, at any depth."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder: Traversable | None = None
        if path.is_dir():
            self._folder = next((found.parent for found in path.rglob("data.noun")), None)
        elif zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(path)
            names = [name for name in archive.namelist() if PurePosixPath(name).name == "data.noun"]
            self._folder = zipfile.Path(archive, names[0].removesuffix("data.noun")) if names else None
        if f"WordNet {RELEASE} " not in self._text("data.adv")[:2000]:
            raise InputError(f"{path}: this is not WordNet {RELEASE}, which datasets' synset names refer to")

    def lines(self, name: str) -> Iterator[str]:
        """The lines of one file, less the indented licence at its top."""
        return (line for line in self._text(name).splitlines() if line and line[0] != " ")

    def _text(self, name: str) -> str:
        if self._folder is None or not (self._folder / name).is_file():
            missing = "data.noun" if self._folder is None else name
            raise InputError(f"{self.path}: no {missing} here; give WordNet's dict folder or a zip of it")
        return (self._folder / name).read_text(encoding="utf-8")


def read(files: Files) -> WordNet:
    try:
        content = _parse(files)
    except (LookupError, ValueError) as error:
        raise InputError(f"{files.path}: the WordNet files are damaged ({error!r})") from error
    if len(content.synsets) != SYNSET_COUNT:
        raise InputError(f"{files.path}: {len(content.synsets):,} synsets, where 3.0 has {SYNSET_COUNT:,}")
    return content


def read_inflections(files: Files) -> Inflections:
    def irregular(name: str) -> dict[str, list[str]]:
        return {form: bases for form, *bases in map(str.split, files.lines(name)) if "_" not in form}

    verbs = (line.partition(" ")[0] for line in files.lines("index.verb"))
    return Inflections(
        irregular("noun.exc"), irregular("verb.exc"), frozenset(v for v in verbs if "_" not in v)
    )


def _parse(files: Files) -> WordNet:
    counts = {}
    for key, offset, _, count in map(str.split, files.lines("index.sense")):
        if count != "0":
            lemma, _, code = key.partition("%")
            counts[lemma, SENSE_KEY_PARTS[code[0]] + offset] = int(count)
    categories = CATEGORIES.split()
    synsets: dict[str, Synset] = {}
    pointers, usages = [], []
    for pos, suffix in PARTS_OF_SPEECH.items():
        senses: dict[str, dict[str, list[Any]]] = {}
        for fields in map(str.split, files.lines(f"index.{suffix}")):
            lemma, term = fields[0], fields[0].replace("_", " ")
            for rank, offset in enumerate(fields[-int(fields[2]) :], 1):
                senses.setdefault(offset, {})[lemma] = [term, rank, counts.get((lemma, pos + offset), 0)]
        for line in files.lines(f"data.{suffix}"):
            head, _, gloss = line.partition("|")
            fields = head.split()
            offset, kind, lemmas = fields[0], fields[2], senses[fields[0]]
            first = fields[4].lower().partition("(")[0]  # adjectives carry a position marker, "galore(ip)"
            name = f"{first}.{kind}.{lemmas[first][1]:02d}"
            synsets[pos + offset] = Synset(
                name, kind, categories[int(fields[1])], gloss.strip(), [], [*lemmas.values()]
            )
            start = 5 + 2 * int(fields[3], 16)
            for at in range(start, start + 4 * int(fields[start - 1]), 4):
                if fields[at] in POINTERS:
                    pointers.append((fields[at], name, fields[at + 2] + fields[at + 1]))
                elif fields[at] == USAGE_POINTER and fields[at + 3] == WHOLE_SYNSET:
                    usages.append((synsets[pos + offset], fields[at + 2] + fields[at + 1]))
    for synset, usage in usages:
        synset.usages.append(synsets[usage].name)
    links = [
        (POINTERS[symbol], name, synsets[end].name, symbol == "@i" or None) for symbol, name, end in pointers
    ]
    terms = {sense[0] for synset in synsets.values() for sense in synset.senses}
    return WordNet(sorted(terms), list(synsets.values()), sorted(links, key=lambda link: link[:3]))
