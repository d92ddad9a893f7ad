"""Entries for spans that the caller already has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spanlore.errors import SpanloreError
from spanlore.features.inputs import cut_sentences
from spanlore.features.windows import Given, Window
from spanlore.linking.coherence import reranked
from spanlore.linking.evidence import Proposals
from spanlore.linking.linker import Linker
from spanlore.runtime.taggers import Knowledge, Tagger
from spanlore.text.document import Document, Entity, Link, Span, words_and_spans

Stretch = tuple[int, int] | Entity


def link_spans(
    document: Document, spans: Iterable[Stretch], tagger: Tagger, knowledge: Knowledge
) -> list[Link | None]:
    """The likeliest entry for each span by the whole text, in order. Spans may overlap."""
    edges = [_checked(document.text, span) for span in spans]
    # A span's label is its place in the text, by which its entry is found again at the end.
    marked = [Entity(start, end, "", f"{start} {end}") for start, end in sorted(set(edges))]
    offsets, found = words_and_spans(replace(document, entities=marked))
    windows, given, links = [], [], dict[str, Link | None]()
    for sentence in cut_sentences(document, offsets, found).values():
        for window in tagger.inputs.windows(sentence):
            width, own = tagger.head.settings.max_width, []
            for span in (each for each in sentence.spans if each.first in window.core):
                if span.last < min(span.first + width, window.first + window.word_count):
                    own.append(span.shifted(-window.first))
                else:
                    name = " ".join(sentence.words[span.first : span.last + 1])
                    links[span.label] = _first_entry(name, window.lang, knowledge.linker)
            if own:
                given.append(own)
                windows.append(_with_given(window, own))
    proposals = tagger.run(windows, knowledge, lambda steps: steps.proposals, decodes=False)
    for scored, own in zip(proposals, given, strict=True):
        links |= {span.label: _likeliest(scored, span) for span in own}
    linked = {(a, b): link for a, b in sorted(edges) if (link := links.get(f"{a} {b}"))}
    return list(map(reranked(document.text, linked).get, edges))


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


def _likeliest(proposals: Proposals, span: Span) -> Link | None:
    links = (answer.likeliest(at) for answer, at in proposals.answers(span.first, span.last))
    return next(filter(None, links), None)


def _first_entry(name: str, lang: str | None, linker: Linker) -> Link | None:
    """For a span too wide for the model or for its window. The entry has no score."""
    found = (each.candidates(name, lang, 0) for each in (linker.catalogues, linker.encyclopaedias))
    return next((each.link for own in found for each in own if each.link), None)
