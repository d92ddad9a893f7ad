"""Retrieving a context for a whole data set, which the retriever then remembers."""

from collections.abc import Sequence

from spanlore.features.contexts.retriever import Retriever
from spanlore.features.inputs import InputMaker
from spanlore.render.progress import phase_bar
from spanlore.text.document import Document
from spanlore.training.batches import training_sentences


def empty_share(
    inputs: InputMaker, documents: Sequence[Document], retriever: Retriever | None
) -> float:
    """Of the sentences that a member reads, the share to which its context adds nothing."""
    sentences, is_empty = list(training_sentences(documents)), []
    with phase_bar(f"Retrieving {inputs.context.context}", len(sentences)) as advance:
        for sentence in sentences:
            if windows := inputs.windows(sentence, retriever):
                is_empty.append(not any(window.context_pieces for window in windows))
            advance(1)
    return sum(is_empty) / max(len(is_empty), 1)
