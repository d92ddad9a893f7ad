"""The rescorer's inputs: named features of spans and entries, as arrays."""

import math
from collections.abc import Container
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from spanlore.features.windows import Array, Subwords
from spanlore.knowledge.entry import MatchKind, split_title
from spanlore.knowledge.indexes.names import MAX_PRIOR
from spanlore.knowledge.names import NameMatch
from spanlore.linking.evidence import MAX_DESCRIBED, Candidate, Evidence, Proposals
from spanlore.text.words import search_terms

GIST_PIECES = 24
RELATIONS = ("inside", "around", "across", "apart")
_SHORT_WORD, _LONG_WORD = 3, 6  # Letters. A short word, such as "the", is shared by chance.
_CACHED_TITLES = 20_000


class SpanFeatures(NamedTuple):
    """How a span's name matched. Trained rescorers depend on the order of the fields."""

    exact_and_described: bool
    exact_and_undescribed: bool
    one_edit_and_described: bool
    one_edit_and_undescribed: bool
    two_edits_and_described: bool
    two_edits_and_undescribed: bool
    missing_though_covered: bool
    in_encyclopaedia: bool
    sentence_is_covered: bool
    respaced: bool
    described_share: float
    several_words: bool
    over_4_characters: bool
    over_7_characters: bool
    over_11_characters: bool
    over_17_characters: bool


class EntryFeatures(NamedTuple):
    """How one candidate matched. Trained rescorers depend on the order of the fields."""

    by_title: bool
    by_short_title: bool
    by_alias: bool
    by_other_language: bool
    ranked_first: bool
    ranked_second: bool
    ranked_third: bool
    ranked_fourth: bool
    one_edit: bool
    two_edits: bool
    respaced: bool
    foreign: bool
    over_2_other_names: bool
    over_15_other_names: bool


class LinkFeatures(NamedTuple):
    """What speaks for one of a name's entries. Trained rescorers depend on the order.

    A pack knows the prior only of a name with several entries, so it counts only there.
    """

    share: float
    log_share: float
    prior: float
    is_alone: bool
    log_rank: float
    log_fame: float
    is_common_noun: bool
    is_qualified: bool
    has_same_case: bool
    has_longer_title: bool
    title_in_sentence: float
    shared_words: float
    shared_long_words: float


def rescorer_inputs(evidence: Evidence, scores: Array, subwords: Subwords) -> dict[str, Array]:
    """The rescorer's inputs, under the names that exported graphs have for them.

    scores [spans, classes]; span_facts [spans, SpanFeatures]; relations [spans, RELATIONS, spans];
    gists [entries, GIST_PIECES]; entry_facts [entries, EntryFeatures]; owners [spans, entries].
    """
    described = evidence.described
    gists = np.zeros((len(described) + 1, GIST_PIECES), dtype=np.int64)
    entries = np.zeros((len(gists), len(EntryFeatures._fields)), dtype=np.float32)
    owners = np.zeros((len(evidence.rows), len(gists)), dtype=np.float32)
    owners[:, 0] = 1
    for row, (span, rank, candidate) in enumerate(described, 1):
        pieces = list(
            islice(chain.from_iterable(map(subwords.pieces, candidate.gist)), GIST_PIECES)
        )
        gists[row, : len(pieces)] = pieces
        entries[row] = _entry_features(rank, candidate.match)
        owners[span, row] = 1
    spans = [_span_features(evidence, span) for span in range(len(evidence.rows))]
    return {
        "scores": scores[list(evidence.rows)],
        "span_facts": np.array(spans, dtype=np.float32),
        "relations": _relations(evidence),
        "gists": gists,
        "entry_facts": entries,
        "owners": owners,
    }


def linking_inputs(evidence: Evidence, proposals: Proposals) -> dict[str, Array]:
    """The further inputs of `open-span`'s rescorer.

    span_vectors [spans, hidden + 2 * size] end with the sentence's mean; link_facts is
    [entries, LinkFeatures].
    """
    window, spans = proposals.window, proposals.span_vectors(list(evidence.rows))
    sentence = proposals.pieces[: len(window.ids)].mean(axis=0)
    words = [word.lower() for word in window.words]
    facts = np.zeros((len(evidence.described) + 1, len(LinkFeatures._fields)), dtype=np.float32)
    for span, name in enumerate(evidence.names):
        if rows := evidence.entry_rows(span):
            around = words[: evidence.firsts[span]] + words[evidence.lasts[span] + 1 :]
            others = {word for word in around if len(word) > _SHORT_WORD}
            own = [evidence.described[row - 1][2] for row in rows]
            total = sum(2.0**-each.match.rarity for each in own)
            facts[rows] = [
                _link_features(each, rank, len(own), total, name, others)
                for rank, each in enumerate(own)
            ]
    vectors = np.concatenate([spans, np.tile(sentence, (len(spans), 1))], axis=1)
    return {"span_vectors": vectors, "link_facts": facts}


def _link_features(
    candidate: Candidate, rank: int, count: int, total: float, name: str, others: Container[str]
) -> LinkFeatures:
    """`total` is the sum of the priors of the name's `count` entries."""
    match, title = candidate.match, candidate.link.title if candidate.link else name
    short, qualifier = split_title(title)
    added = [word for word in _title_words(title) if word not in name.lower()]
    shared = {word for word in candidate.gist if word in others}
    share = 2.0**-match.rarity / total
    return LinkFeatures(
        share=share,
        log_share=math.log(share) / 4,
        prior=-2 * match.rarity / MAX_PRIOR if count > 1 else 0,
        is_alone=count == 1,
        log_rank=math.log1p(rank) / 2,
        log_fame=math.log1p(match.fame) / 3,
        is_common_noun=title.islower(),
        is_qualified=bool(qualifier),
        has_same_case=short == name != name.lower(),
        has_longer_title=len(short) > len(name) + 2,
        title_in_sentence=sum(word in others for word in added) / max(len(added), 1),
        shared_words=min(len(shared), 3) / 2,
        shared_long_words=min(sum(len(word) > _LONG_WORD for word in shared), 2),
    )


@lru_cache(_CACHED_TITLES)
def _title_words(title: str) -> list[str]:
    return [word for word in search_terms(title) if len(word) > _SHORT_WORD]


def _span_features(evidence: Evidence, span: int) -> SpanFeatures:
    name, candidates = evidence.names[span], evidence.candidates[span]
    edits = candidates[0].match.edits if candidates else None
    described = sum(bool(candidate.gist) for candidate in candidates)
    return SpanFeatures(
        exact_and_described=edits == 0 and described > 0,
        exact_and_undescribed=edits == 0 and not described,
        one_edit_and_described=edits == 1 and described > 0,
        one_edit_and_undescribed=edits == 1 and not described,
        two_edits_and_described=edits == 2 and described > 0,
        two_edits_and_undescribed=edits == 2 and not described,
        missing_though_covered=evidence.is_covered and not candidates,
        in_encyclopaedia=evidence.is_encyclopaedic,
        sentence_is_covered=evidence.is_covered,
        respaced=bool(candidates) and candidates[0].match.is_respaced,
        described_share=min(described / MAX_DESCRIBED, 1),
        several_words=" " in name,
        over_4_characters=len(name) > 4,
        over_7_characters=len(name) > 7,
        over_11_characters=len(name) > 11,
        over_17_characters=len(name) > 17,
    )


def _entry_features(rank: int, match: NameMatch) -> EntryFeatures:
    return EntryFeatures(
        by_title=match.kind == MatchKind.TITLE,
        by_short_title=match.kind == MatchKind.SHORT_TITLE,
        by_alias=match.kind == MatchKind.ALIAS,
        by_other_language=match.kind == MatchKind.OTHER_LANGUAGE,
        ranked_first=rank == 0,
        ranked_second=rank == 1,
        ranked_third=rank == 2,
        ranked_fourth=rank == 3,
        one_edit=match.edits == 1,
        two_edits=match.edits == 2,
        respaced=match.is_respaced,
        foreign=match.is_foreign,
        over_2_other_names=match.fame > 2,
        over_15_other_names=match.fame > 15,
    )


def _relations(evidence: Evidence) -> Array:
    """[spans, RELATIONS, spans]: where the second span lies, as seen from the first."""
    firsts, lasts, overlaps = evidence.firsts, evidence.lasts, evidence.overlaps
    holds = (firsts[:, None] <= firsts) & (lasts[:, None] >= lasts)
    kinds = [holds & ~holds.T, holds.T & ~holds, overlaps & ~holds & ~holds.T, ~overlaps]
    return np.stack(kinds, axis=1).astype(np.float32)
