"""Feeding the pipeline with windows, and joining the answers of windows, members and stages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from spanlore.features.contexts import Retriever
from spanlore.features.edges import trimmed
from spanlore.features.inputs import InputMaker, Sentence, cut_sentences, visible_words
from spanlore.features.windows import Window, join_windows
from spanlore.heads.head import NO_ENTITY, Head
from spanlore.heads.votes import vote
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.linking.evidence import Proposals
from spanlore.linking.linker import Linker
from spanlore.runtime.manifest import Combine
from spanlore.runtime.pipeline import Backend, Steps, decode, run_pipeline
from spanlore.text.document import Document, Span, entities_of, words_and_spans
from spanlore.typeset.decoding import AskedTypes

T = TypeVar("T")

_CACHED_NAMES = 10_000


class Knowledge:
    """The knowledge bases that a model reads, with the caches of its look-ups and contexts."""

    def __init__(self, kbs: Sequence[KnowledgeBase], cached_names: int = _CACHED_NAMES) -> None:
        self.kbs, self.cached_names = kbs, cached_names
        self.linker = Linker(kbs, cached_names)

    @property
    def has_encyclopaedia(self) -> bool:
        return any(kb.encyclopaedia for kb in self.kbs)

    @cached_property
    def retriever(self) -> Retriever:
        """Pasted contexts come from one knowledge base."""
        return Retriever(self.kbs[0])

    def renewed(self) -> "Knowledge":
        """For the next batch of texts: with any changes on disk, and without earlier contexts."""
        kbs = [kb.latest() for kb in self.kbs]
        if kbs != list(self.kbs):
            return Knowledge(kbs, self.cached_names)
        vars(self).pop("retriever", None)
        return self

    def __reduce__(self) -> tuple[Callable[..., "Knowledge"], tuple[list[Path], int]]:
        """Another process opens the knowledge bases for itself."""
        return _reopened, ([kb.path.absolute() for kb in self.kbs], self.cached_names)


def _reopened(paths: Iterable[Path], cached_names: int) -> Knowledge:
    return Knowledge([KnowledgeBase.open(path) for path in paths], cached_names)


@dataclass(frozen=True)
class Tagger:
    """A loaded member. If members take turns in memory, `backend` loads it anew at each call."""

    inputs: InputMaker
    head: Head
    backend: Callable[[], Backend]

    def windows(self, sentence: Sentence, knowledge: Knowledge | None) -> list[Window]:
        """The sentence's windows. The papers' pasted contexts are fetched here, before `encode`."""
        if knowledge and self.inputs.context.is_pasted:
            return knowledge.retriever.windows(self.inputs, sentence)
        return self.inputs.windows(sentence)

    def predict(
        self,
        sentences: Sequence[Sentence],
        knowledge: Knowledge | None,
        asked: AskedTypes | None = None,
    ) -> list[list[Span]]:
        windows = [self.windows(sentence, knowledge) for sentence in sentences]
        flat = list(chain.from_iterable(windows))
        return _joined(windows, self.run(flat, knowledge, lambda steps: steps.spans, asked))

    def run(
        self,
        windows: Sequence[Window],
        knowledge: Knowledge | None,
        keep: Callable[[Steps], Sequence[T]],
        asked: AskedTypes | None = None,
        *,
        decodes: bool = True,
    ) -> list[T]:
        """Run the pipeline in the back end's batches, and `keep` one result for each window."""
        if not windows:
            return []
        backend, subwords = self.backend(), self.inputs.cutter.subwords
        linker = knowledge.linker if knowledge and self.inputs.context.is_vectors else None

        def run(batch: Sequence[int]) -> Iterator[tuple[int, T]]:
            own = [windows[at] for at in batch]
            with backend.turn():
                steps = run_pipeline(
                    own, backend, self.head, subwords, linker, asked, decodes=decodes
                )
            return zip(batch, keep(steps), strict=True)

        batches = backend.batches([len(window.ids) for window in windows])
        if backend.threads == 1 or len(batches) == 1:
            answers = dict(chain.from_iterable(map(run, batches)))
        else:
            # No thread outlives the call, so a process that has tagged can still fork.
            with ThreadPoolExecutor(backend.threads) as pool:
                answers = dict(chain.from_iterable(pool.map(run, batches)))
        return [answers[at] for at in range(len(windows))]


@dataclass(frozen=True)
class Ensemble:
    """A stage's members, which vote on their spans or average their scores."""

    taggers: Sequence[Tagger]
    combine: Combine = "vote"

    @property
    def takes_spans(self) -> bool:
        return self.taggers[0].head.takes_spans

    def predict(
        self,
        sentences: Sequence[Sentence],
        knowledge: Knowledge | None,
        asked: AskedTypes | None = None,
    ) -> list[list[Span]]:
        """Only a stage of one member can be `asked` for types."""
        if len(self.taggers) == 1:
            answers = self.taggers[0].predict(sentences, knowledge, asked)
        elif self.combine == "average":
            answers = self._averaged(sentences, knowledge)
        else:
            each = [tagger.predict(sentences, knowledge) for tagger in self.taggers]
            answers = [vote(own) for own in zip(*each, strict=True)]
        return [[span for span in spans if span.label != NO_ENTITY] for spans in answers]

    def _averaged(
        self, sentences: Sequence[Sentence], knowledge: Knowledge | None
    ) -> list[list[Span]]:
        """Decode the mean of the scores before the softmax. The windows differ only in context."""
        totals: list[Proposals] = []
        for tagger in self.taggers:
            windows = [tagger.windows(sentence, knowledge) for sentence in sentences]
            flat = list(chain.from_iterable(windows))
            own = tagger.run(flat, knowledge, lambda steps: steps.proposals, decodes=False)
            totals = list(map(_added, totals, own)) or own
        count = len(self.taggers)
        means = [
            replace(each, outputs=[array / count for array in each.outputs]) for each in totals
        ]
        return _joined(windows, decode(means, self.taggers[0].head))


def tag_documents(
    documents: Sequence[Document],
    stages: Sequence[Ensemble],
    knowledge: Knowledge | None,
    asked: AskedTypes | None = None,
) -> list[Document]:
    """Pass sentences through the stages. A second stage alone types the documents' entities."""
    is_given = stages[0].takes_spans
    cuts = [words_and_spans(each) if is_given else (visible_words(each), []) for each in documents]
    parts = [cut_sentences(each, *cut) for each, cut in zip(documents, cuts, strict=True)]
    sentences = [sentence for own in parts for sentence in own.values()]
    for stage in stages:
        answers = stage.predict(sentences, knowledge, asked)
        sentences = [each._replace(spans=s) for each, s in zip(sentences, answers, strict=True)]
    tagged, rest = [], iter(sentences)
    for document, (offsets, _), own in zip(documents, cuts, parts, strict=True):
        spans = []
        for start, sentence in zip(own, rest, strict=False):
            found, words = sentence.spans, offsets[start : start + len(sentence.words)]
            if document.word_offsets is None and not is_given:
                found = trimmed(document.text, words, found, document.lang)
            spans += [span.shifted(start) for span in found]
        tagged.append(replace(document, entities=entities_of(document.text, offsets, spans)))
    return tagged


def _added(left: Proposals, right: Proposals) -> Proposals:
    """The sum of two members' scores. What only one of them has is padding or context."""
    sums = []
    for ours, theirs in zip(left.outputs, right.outputs, strict=True):
        shared = tuple(map(slice, map(min, ours.shape, theirs.shape)))
        sums.append(ours[shared] + theirs[shared])
    return replace(left, outputs=sums, links=[*left.links, *right.links])


def _joined(windows: Iterable[Sequence[Window]], spans: Iterable[list[Span]]) -> list[list[Span]]:
    """Each sentence's spans, from those of all windows in a row."""
    answers = iter(spans)
    return [join_windows(zip(own, islice(answers, len(own)), strict=True)) for own in windows]
