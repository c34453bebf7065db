"""The label-frequency baseline: what counting the training triples achieves, without looking at a box."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import permutations

import numpy as np
from msgspec.structs import replace

from kgctl.boxes import Floats
from kgctl.models.sgg.matching import confidence
from kgctl.records import Relation, SceneGraph

Labels = tuple[str, str]


class LabelCounts:
    """How often two labels share an image, and with which predicates."""

    def __init__(self, graphs: Iterable[SceneGraph]) -> None:
        self.images = 0
        label_counts: Counter[str] = Counter()
        self._together: Counter[Labels] = Counter()
        self._predicates: Counter[str] = Counter()
        self._triples: defaultdict[Labels, Counter[str]] = defaultdict(Counter)
        for graph in graphs:
            self.images += 1
            labels = [item.label for item in graph.objects]
            label_counts.update(labels)
            self._together.update(permutations(labels, 2))
            for subject, predicate, target in label_triples(graph):
                self._triples[subject, target][predicate] += 1
                self._predicates[predicate] += 1
        self.relations = self._predicates.total()
        self.commonest_label = max(label_counts, key=label_counts.__getitem__, default="")

    def has_seen(self, subject: str, predicate: str, target: str) -> bool:
        return predicate in self._triples.get((subject, target), ())

    def name_objects(self, graph: SceneGraph) -> SceneGraph:
        """The same boxes, all given the commonest label."""
        label = self.commonest_label
        return replace(graph, objects=tuple(replace(item, label=label) for item in graph.objects))

    def relate(
        self, graphs: Iterable[SceneGraph], top: int, per_pair: int, given_pairs: bool
    ) -> list[SceneGraph]:
        """The same objects, related by the predicates that their labels most often have.

        Unless the pairs are given, a count is divided by how often the labels met, related or not.
        """
        common = dict(self._predicates.most_common(per_pair))
        related_share = 1.0 if given_pairs else self.relations / max(self._together.total(), self.relations)

        @cache
        def guesses(labels: Labels) -> tuple[list[str], Floats]:
            # One imaginary observation of the overall frequencies breaks ties and covers unseen labels.
            seen = self._triples.get(labels, Counter())
            weights = {
                name: seen[name] + related_share * self._predicates[name] / self.relations
                for name in (*common, *seen)
            }
            names = sorted(weights, key=lambda name: -weights[name])[:per_pair]
            chances = seen.total() if given_pairs else self._together[labels]
            return names, np.array([weights[name] for name in names]) / (chances + 1)

        def relate_one(graph: SceneGraph) -> SceneGraph:
            by_id = {item.id: item for item in graph.objects}
            linked = dict.fromkeys((by_id[link.subject], by_id[link.object]) for link in graph.relations)
            pairs = list(linked if given_pairs else permutations(graph.objects, 2))
            options = [guesses((subject.label, target.label)) for subject, target in pairs]
            scores = np.array([scores for _, scores in options]).reshape(len(pairs), len(common))
            sureness = np.array(
                [confidence(subject.score) * confidence(target.score) for subject, target in pairs]
            )
            best = np.argsort(-scores * sureness[:, None], axis=None, kind="stable")[:top]
            relations = (
                Relation(
                    pairs[row][0].id, options[row][0][column], pairs[row][1].id, float(scores[row, column])
                )
                for row, column in (divmod(cell, len(common)) for cell in best.tolist())
            )
            return replace(graph, relations=tuple(relations))

        return [relate_one(graph) for graph in graphs]


def label_triples(graph: SceneGraph) -> list[tuple[str, str, str]]:
    label = {item.id: item.label for item in graph.objects}
    return [(label[link.subject], link.predicate, label[link.object]) for link in graph.relations]
