"""Embedding the user's types once, with the encoder that also reads the sentences."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spanlore.features.cases import Case
from spanlore.features.inputs import Sentence
from spanlore.features.windows import Array, Window, piece_ids
from spanlore.heads.open_span import TypeVectors
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.runtime.taggers import Tagger
from spanlore.text.words import split_words
from spanlore.typeset.decoding import AskedTypes
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.examples import fitted, unit, with_examples
from spanlore.typeset.kinds import sample_titles

_CACHED_SETS, _CACHED_TEXTS = 16, 5000
SAMPLED, _MAX_EXAMPLES = 30, 400  # Of each type's names and entries, and of all examples together.
_JOINTS = re.compile(r"_|(?<=[a-z])(?=[A-Z])")

Examples = tuple[tuple[str, ...], ...]


class TypeEmbedder:
    """Caches the vectors of the last few sets of types. Threads may share it."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._vectors = lru_cache(_CACHED_SETS)(self._embed_types)
        self._embedding = lru_cache(_CACHED_TEXTS)(self._embed)
        self._last: AskedTypes | None = None

    def asked(self, types: TypeSet, kbs: Sequence[KnowledgeBase]) -> AskedTypes:
        """A type's listed names, and its entries in a catalogue, serve as further examples."""
        kbs = [kb for kb in kbs if kb.catalogue]
        if (
            (last := self._last)
            and last.kbs == kbs
            and (last.types is types or last.types == types)
        ):
            return last
        titles, room = sample_titles(kbs, types, SAMPLED), _MAX_EXAMPLES // len(types.types)
        examples = tuple(
            (*each.examples, *each.names[:SAMPLED], *titles[each.name])[: max(room, 5)]
            for each in types.types
        )
        self._last = asked = AskedTypes(types, self._vectors(types, examples), kbs)
        return asked

    def _embed_types(self, types: TypeSet, examples: Examples) -> TypeVectors:
        names = np.stack([self._of_type(each.name, each.description) for each in types.types])
        texts = [text for own in examples for text in own]
        owners = np.repeat(np.arange(len(examples)), list(map(len, examples)))
        if texts:
            names = with_examples(names, np.stack(list(map(self._embedding, texts))), owners)
        vectors = TypeVectors.from_rows(self._tagger.backend().read_types(names))
        return fitted(vectors, self._span_vectors(texts), owners) if texts else vectors

    def _of_type(self, name: str, description: str) -> Array:
        """`ProductType` and `product_type` are read as two words."""
        embedding = self._embedding(_JOINTS.sub(" ", name))
        return unit(embedding + self._embedding(description)) if description else embedding

    def _embed(self, text: str) -> Array:
        ids = piece_ids(self._window(text))
        inputs = {"ids": ids, "cases": np.full_like(ids, Case.TYPE)}
        ((pieces,),) = self._tagger.backend().encode([inputs]).rows
        return unit(pieces.mean(axis=0))

    def _span_vectors(self, texts: Sequence[str]) -> Array:
        """Each text as a span, in a sentence of its own."""
        width = self._tagger.head.settings.max_width
        windows = [self._window(text, width) for text in texts]
        found = self._tagger.run(windows, None, lambda steps: steps.proposals, decodes=False)
        return np.concatenate(
            [p.span_vectors(p.rows_of(0, p.window.word_count - 1)) for p in found]
        )

    def _window(self, text: str, max_words: int | None = None) -> Window:
        words = [text[start:end] for start, end in split_words(text)][:max_words] or [text]
        return self._tagger.inputs.windows(Sentence(words))[0]
