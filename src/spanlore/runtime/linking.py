"""Entries for spans that the caller already has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.features.inputs import cut_sentences
from spanlore.features.windows import Given, Window
from spanlore.linking.evidence import Proposals
from spanlore.runtime.taggers import Knowledge, Tagger
from spanlore.text.document import Document, Entity, Link, Span, words_and_spans

Stretch = tuple[int, int] | Entity


def link_spans(
    document: Document, spans: Iterable[Stretch], tagger: Tagger, knowledge: Knowledge
) -> list[Link | None]:
    """The likeliest entry for each span, in the order given. Spans may overlap."""
    edges = [_checked(document.text, span) for span in spans]
    marked = [Entity(start, end, "", f"{start} {end}") for start, end in sorted(set(edges))]
    offsets, found = words_and_spans(replace(document, entities=marked))
    windows, given = [], []
    for sentence in cut_sentences(document, offsets, found).values():
        for window in tagger.inputs.windows(sentence):
            if own := [span for span in sentence.spans if span.first in window.core]:
                given.append([span.shifted(-window.first) for span in own])
                windows.append(_with_given(window, given[-1]))
    proposals = tagger.run(windows, knowledge, lambda steps: steps.proposals, decodes=False)
    links = {
        span.label: _entry(own, span, knowledge)
        for own, spans in zip(proposals, given, strict=True)
        for span in spans
    }
    return [links.get(f"{start} {end}") for start, end in edges]


def _checked(text: str, span: Stretch) -> tuple[int, int]:
    try:
        start, end = (span.start, span.end) if isinstance(span, Entity) else span
        is_inside = 0 <= start < end <= len(text) and text[start:end]
    except (TypeError, ValueError):
        raise TypeError("link takes a list of spans, each an Entity or (start, end).") from None
    if not is_inside:
        raise SpanloreError(
            f"The span {start}-{end} does not lie within its text of {len(text)} characters. Give "
            "its start and its exclusive end, in characters."
        )
    return start, end


def _with_given(window: Window, spans: Sequence[Span]) -> Window:
    return replace(window, given=[Given(s.first, s.last, range(0), range(0)) for s in spans])


def _entry(proposals: Proposals, span: Span, knowledge: Knowledge) -> Link | None:
    """A span too wide for the model gets its name's first entry, with no score."""
    if proposals.rows_of(span.first, span.last):
        links = (answer.likeliest(at) for answer, at in proposals.answers(span.first, span.last))
        return next(filter(None, links), None)
    window, linker = proposals.window, knowledge.linker
    name = " ".join(window.words[span.first : span.last + 1])
    found = (s.candidates(name, window.lang, 0) for s in (linker.catalogues, linker.encyclopaedias))
    is_whole = span.last < window.word_count
    return next((each.link for own in found for each in own if each.link and is_whole), None)
