"""Read from a definition what kind of thing it defines, where WordNet's hierarchy does not say."""

import re
from functools import cache

# The noun phrase that opens a definition ends before one of these.
_CLAUSE = re.compile(
    r"[;,:(]| (?:about|as|at|between|by|especially|for|from|having|in|into|like|of|on|that|to|under|usually|"
    r"when|where|which|who|whose|with|without|\w+ed|\w+ing|made|worn|held|grown|built|used) (?!$)"
)
_OPENING = re.compile(
    r"^(?:\(.*?\) )?(?:(?:an?|the) )?(?:any of (?:\w+ )?|(?:young|male|female) of |type of |kind of )?"
)


@cache
def genus(gloss: str) -> tuple[str, ...]:
    """The nouns that a definition's opening phrase ends in: ("horse",) for "a young horse"."""
    opening = _CLAUSE.split(_OPENING.sub("", gloss.lower(), count=1), maxsplit=1)[0]
    words = opening.split()
    return tuple(words[-1:]) if " or " not in opening and " and " not in opening else ()


def likeness(gloss: str) -> list[str]:
    """What a definition says that the thing is a toy or a copy of."""
    return re.findall(r"\b(?:toy|imitation|model) (\w+)", gloss.partition(";")[0])


def definition_words(gloss: str) -> list[str]:
    return re.findall(r"[a-z]+", gloss.partition('"')[0].lower())
