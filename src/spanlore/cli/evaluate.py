"""`spanlore evaluate`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.files import read_labelled
from spanlore.corpus.predictions import read_predictions
from spanlore.errors import SpanloreError
from spanlore.storage.source import Source
from spanlore.text.document import Document

if TYPE_CHECKING:
    from spanlore.runtime.recognizer import Recognizer

logger = logging.getLogger(__name__)


def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="A labelled file.")],
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="A labelled file, or one tag a line.")
    ] = None,
    model: options.Model = None,
    kb: options.Knowledge = None,
    as_json: options.Json = False,
    resamples: Annotated[int, Option(min=0, help="For the bootstrap; 0 leaves it out.")] = 1000,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    memory: options.Memory = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    prediction_columns: options.Columns = None,
) -> None:
    """Score a model, or a file of predictions, against gold entities."""
    from spanlore.render.scores import evaluation_text
    from spanlore.scoring import evaluation

    if predictions and (model or kb):
        raise SpanloreError("There are both --predictions and --model or --kb. Give one of them.")
    documents = read_labelled([gold], input_format, encoding, columns)
    if predictions:
        predicted = read_predictions(Source(predictions, encoding), documents, prediction_columns)
    else:
        from spanlore.runtime.loading import load

        recognizer = load(model, kb=kb, device=device, threads=threads, memory=memory)
        predicted = _predict(documents, recognizer)
    scores = evaluation.evaluate(documents, predicted, resamples=resamples)
    if scores.unlabelled.correct and not any(
        s.support and s.predicted for s in scores.types.values()
    ):
        logger.warning("Gold and predictions share no type, so only the unlabelled scores tell.")
    print(json.dumps(scores.to_dict(), indent=1) if as_json else evaluation_text(scores).rstrip())


def _predict(documents: list[Document], recognizer: "Recognizer") -> list[Document]:
    from spanlore.render.progress import progress_bar

    predicted = []
    with progress_bar("Tagging", len(documents)) as advance:
        for document in recognizer.tag_many(documents):
            predicted.append(document)
            advance()
    return predicted
