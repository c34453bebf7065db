"""The part of WordNet that some words touch, fetched in bulk and kept."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from kgctl.inflections import Inflections
from kgctl.store.database import Database

QUERY_ROWS = 20_000
PERSON = "person.n.01"
# Broad classes that everyday speech nests and WordNet does not: by its hierarchy, bread is not "food".
EXTRA_PARENTS = {
    "food.n.02": "food.n.01",
    "public_transport.n.01": "vehicle.n.01",
    "footwear.n.02": "clothing.n.01",
    "cutlery.n.02": "utensil.n.01",
    "electronic_equipment.n.01": "device.n.01",
    "appliance.n.02": "device.n.01",
    "operator.n.02": PERSON,
    "helping.n.01": "food.n.01",
    "cake.n.03": "dessert.n.01",
    "pastry.n.02": "dessert.n.01",
    "storehouse.n.01": "building.n.01",
    "ship.n.01": "boat.n.01",
    "cap.n.01": "hat.n.01",
    "bulbous_plant.n.01": "flower.n.01",
}
ODD_PARENTS = {"wheeled_vehicle.n.01": "container.n.01"}
NEAR_HOPS = 3
VAGUE = frozenset({"artifact.n.01", "instrumentality.n.03", "device.n.01", "object.n.01", PERSON})


class Sense(NamedTuple):
    synset: str
    pos: str
    uses: int
    """How often the sense occurs in WordNet's tagged corpus."""


class Synset(NamedTuple):
    name: str
    category: str
    gloss: str
    usages: list[str]
    is_instance: bool
    parents: list[str]
    wholes: list[str]
    words: int


class Lexicon:
    """Call `fetch` with words before asking about them. What WordNet has is fetched once.

    Words that it lacks are not remembered: the spellings tried for a large vocabulary would fill memory.
    """

    def __init__(self, database: Database, inflections: Inflections) -> None:
        self.inflections = inflections
        self.synsets: dict[str, Synset] = {}
        self._database = database
        self._senses: dict[str, list[Sense]] = {}
        self._paths: dict[str, dict[str, tuple[str, ...]]] = {}

    def fetch(self, words: Iterable[str], synsets: Iterable[str] = ()) -> None:
        """Fetch the senses of `words`, and the paths up from their noun senses and from `synsets`."""
        new = {word for word in words if word not in self._senses}
        wanted = {*synsets, *EXTRA_PARENTS.values()}
        for word, senses in self._ask("lexicon_senses", "terms", new):
            self._senses[word] = [Sense(*sense) for sense in senses]
            wanted.update(sense.synset for sense in self.nouns(word))
        for row in self._ask("lexicon_paths", "names", {name for name in wanted if name not in self.synsets}):
            synset = Synset(*row)
            if synset.name in EXTRA_PARENTS:
                synset.parents.append(EXTRA_PARENTS[synset.name])
            if synset.name in ODD_PARENTS:
                synset.parents.remove(ODD_PARENTS[synset.name])
            self.synsets[synset.name] = synset

    def senses(self, word: str) -> list[Sense]:
        return self._senses.get(word, [])

    def nouns(self, word: str) -> list[Sense]:
        """A word's noun senses, in WordNet's order."""
        return [sense for sense in self.senses(word) if sense.pos == "n"]

    def paths(self, synset: str) -> dict[str, tuple[str, ...]]:
        """The shortest path from `synset` to itself and to each of its ancestors."""
        if synset not in self._paths:
            paths: dict[str, tuple[str, ...]] = {synset: (synset,)}
            queue = [synset]
            for name in queue:
                for parent in sorted(self.synsets[name].parents):
                    if parent not in paths:
                        paths[parent] = (*paths[name], parent)
                        queue.append(parent)
            self._paths[synset] = paths
        return self._paths[synset]

    def are_near(self, synset: str, other: str, hops: int = NEAR_HOPS) -> bool:
        """Whether `synset` lies within `hops` below a parent of `other` that says more than "made thing"."""
        paths = self.paths(synset)
        parents = (parent for parent in self.synsets[other].parents if parent not in VAGUE)
        return any(parent in paths and len(paths[parent]) <= hops + 1 for parent in parents)

    def neighbours(self, synsets: Iterable[str]) -> dict[str, frozenset[str]]:
        """The words of each synset and of those one hop above and below it."""
        return {
            name: frozenset(words) for name, words in self._ask("lexicon_neighbours", "names", set(synsets))
        }

    def _ask(self, query: str, parameter: str, values: set[str]) -> list[list[Any]]:
        ordered = sorted(values)
        pieces = (ordered[start : start + QUERY_ROWS] for start in range(0, len(ordered), QUERY_ROWS))
        return [row for piece in pieces for row in self._database.read(query, **{parameter: piece})[0][0]]
