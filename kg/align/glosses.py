"""Read from a definition what kind of thing it defines, where WordNet's hierarchy does not say."""

import re
from functools import cache

_LINK = (
    "about|as|at|between|by|especially|for|from|in|into|like|of|on|that|to|under|usually|when|where|which|who|"
    "whose|with|without|above|across|against|along|around|behind|below|inside|near|outside|over|through"
)
# The noun phrase that opens a definition ends before one of these.
_CLAUSE = re.compile(
    rf"[;,:(]| (?:{_LINK}|having|made|worn|held|grown|built|used|\w+(?:ed|ing) (?:{_LINK}|an?|the)) "
)
_PURPOSE = re.compile(r"\b(?:for|while) (\w+ing)(?=[;,]|$)")
_OPENING = re.compile(
    r"^(?:\(.*?\) )?(?:(?:an?|the) )?(?:any of (?:\w+ )?|(?:young|male|female) of |type of |kind of )?"
)


@cache
def genus(gloss: str) -> str | None:
    """The noun that a definition's opening phrase ends in: "horse" for "a young horse"."""
    text = _OPENING.sub("", gloss.lower(), count=1)
    words = _CLAUSE.split(text, maxsplit=1)[0].split()
    is_unclear = "or" in words or "and" in words or text.split()[len(words) :][:1] == ["of"]
    return None if is_unclear or not words else words[-1]


def purposes(gloss: str) -> set[str]:
    """What a definition says that the thing is for, where one verb says it all: "used for drinking"."""
    return set(_PURPOSE.findall(gloss.partition(";")[0]))


def likeness(gloss: str) -> list[str]:
    """What a definition says that the thing is a toy or a copy of."""
    return re.findall(r"\b(?:toy|imitation|model) (\w+)", gloss.partition(";")[0])


def definition_words(gloss: str) -> list[str]:
    return re.findall(r"[a-z]+", gloss.partition('"')[0].lower())
