"""Spanlore's included model, or one that was trained beforehand."""

from sentences import tags_of

import spanlore
from spanlore.text.document import words_and_spans


def load(options):
    model = spanlore.load(options.trained, kb=options.kb, fast=options.fast)

    def tag(sentences):
        documents = model.tag_many(map(spanlore.Document.from_words, sentences))
        return [
            tags_of(words, ((span.first, span.last + 1, span.label) for span in spans))
            for words, spans in map(words_and_spans, documents)
        ]

    return tag
