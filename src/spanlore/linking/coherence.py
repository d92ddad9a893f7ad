"""Ranking each name's entries again, by the whole text and by the entries of its other names.

The rescorer sees one sentence, but what tells Whittier in Alaska from Whittier in California may
stand anywhere in the text.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spanlore.features.windows import Array
from spanlore.knowledge.entry import split_title
from spanlore.text.document import Link

Edges = tuple[int, int]

_WORD = re.compile(r"\w{3,}")
_STEM_LETTERS = 6  # So "Australia" meets "Australian".
_FUNCTION_WORDS = frozenset("the and for with from that also was are its his her which".split())  # noqa: SIM905
_NEAR = 60  # Characters on each side.


class Coherence(NamedTuple):
    """What speaks for one entry. A title's words count only where they add to the name."""

    log_score: float
    is_article: float
    is_exact_title: float
    title_in_text: float
    title_nearby: float
    kind_nearby: float
    like_other_entries: float


# starter-data/coherence_weights.py fits these.
WEIGHTS = Coherence(1.0, 1.5, 0.4, 1.7, 1.2, 0.6, 0.8)


def reranked(text: str, links: Mapping[Edges, Link]) -> dict[Edges, Link]:
    """Each name's entries share the same total score as before."""
    answers = dict(links)
    for edges, features in coherence_features(text, links).items():
        entries, odds = _entries(links[edges]), features @ WEIGHTS
        scores = np.exp(odds - odds.max())
        scores *= sum(each.score or 0 for each in entries) / scores.sum()
        best, *others = (
            entries[at]._replace(score=float(scores[at]), others=())
            for at in np.argsort(-scores, kind="stable")
        )
        answers[edges] = best._replace(others=tuple(others))
    return answers


def coherence_features(text: str, links: Mapping[Edges, Link]) -> dict[Edges, Array]:
    """[entries, Coherence] for each name that has runners-up."""
    in_text, features = _stems(text), {}
    topics = {edges: _topics(link) for edges, link in links.items()}
    all_topics = Counter[str]()
    for own in topics.values():
        all_topics.update(own)
    for (start, end), link in links.items():
        name, rows = text[start:end], []
        nearby = _stems(f"{text[max(start - _NEAR, 0) : start]} {text[end : end + _NEAR]}")
        for entry in _entries(link) if link.others else ():
            title = _stems(entry.title) - _stems(name)
            kind = _stems(entry.kind) - _stems(name) - title
            shared = [all_topics[w] - topics[start, end].get(w, 0) for w in sorted(title | kind)]
            rows.append(
                Coherence(
                    log_score=math.log((entry.score or 0) + 1e-4),
                    # A dictionary often has a second entry for a famous name.
                    is_article=name != name.lower() and "wiki" in entry.id,
                    is_exact_title=entry.title == name != name.lower(),
                    title_in_text=len(title & in_text) / max(len(title), 1),
                    title_nearby=len(title & nearby) / max(len(title), 1),
                    kind_nearby=min(len(kind & nearby), 2),
                    like_other_entries=math.log1p(sum(shared) / max(len(shared), 1)),
                )
            )
        if rows:
            features[start, end] = np.array(rows)
    return features


def _entries(link: Link) -> tuple[Link, ...]:
    return link, *link.others


def _topics(link: Link) -> dict[str, float]:
    """The words that say what an entry is, each weighted by the entry's score."""
    return dict.fromkeys(_stems(f"{link.kind} {split_title(link.title)[1]}"), link.score or 0)


def _stems(text: str) -> set[str]:
    words = set(_WORD.findall(text.lower())) - _FUNCTION_WORDS
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words}
