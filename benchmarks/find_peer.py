"""What one would write without kgctl: scan Visual Genome's JSON, asking NLTK once for each distinct word.

Usage: python find_peer.py WORDNET_FOLDER FILE SUBJECT_SYNSET VERB OBJECT_SYNSET
"""

import gc
import json
import sys
from functools import cache
from pathlib import Path

import nltk
from nltk.corpus.reader import WordNetCorpusReader


class WordNet(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """The files are WordNet 3.0 itself, so there is nothing to map."""


def main(folder: str, file: str, subject: str, verb: str, object_: str) -> None:
    gc.disable()  # much the quickest way to load a large JSON file
    nltk.data.path.append(folder)
    wordnet = WordNet(folder, None)

    @cache
    def is_kind(label: str, kind: str) -> bool:
        senses = wordnet.synsets(label.replace(" ", "_"), "n") or wordnet.synsets(label.split()[-1], "n")
        return any(s.name() == kind for sense in senses[:1] for path in sense.hypernym_paths() for s in path)

    @cache
    def is_verb(predicate: str) -> bool:
        return bool(wordnet.morphy(predicate.lower(), "v") == verb)

    for graph in json.loads(Path(file).read_bytes()):
        if relations := [r for r in graph["relationships"] if is_verb(r["predicate"])]:
            label = {item["object_id"]: item["names"][0] for item in graph["objects"]}
            if any(
                is_kind(label[r["subject_id"]], subject) and is_kind(label[r["object_id"]], object_)
                for r in relations
            ):
                print(graph["image_id"])


if __name__ == "__main__":
    main(*sys.argv[1:])
