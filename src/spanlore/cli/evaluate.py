"""`spanlore evaluate`."""

import json
import logging
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.data import read_labelled
from spanlore.cli.tag import knowledge_choice
from spanlore.corpus.predictions import read_predictions
from spanlore.corpus.writing import format_of, write_chunks
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_folders, protect_input
from spanlore.storage.source import Source

logger = logging.getLogger(__name__)


def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="A labelled file.")],
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="A labelled file, or one tag a line.")
    ] = None,
    model: options.Model = None,
    lang: options.Lang = None,
    kb: options.Knowledge = None,
    no_kb: options.NoKnowledge = False,
    types: options.Types = None,
    today: options.Today = None,
    region: options.Region = None,
    against: Annotated[
        Path | None, Option(metavar="FILE", help="Another system's predictions, to compare with.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a report of the errors.")
    ] = None,
    errors: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also write every error as a row.")
    ] = None,
    as_json: options.Json = False,
    resamples: Annotated[int, Option(min=0, help="For the bootstrap; 0 leaves it out.")] = 1000,
    fast: options.Fast = False,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    memory: options.Memory = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    prediction_columns: options.Columns = None,
) -> None:
    """Score a model, or a file of predictions, against gold entities."""
    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.render.summaries import evaluation_text
    from spanlore.scoring import evaluation
    from spanlore.scoring.outcomes import outcomes, pair_up

    if predictions and (model or (kb and not report and not errors)):
        raise SpanloreError("There are both --predictions and --model or --kb. Give one of them.")
    if predictions and (types is not None or fast or lang):
        raise SpanloreError(
            "--types and --fast are for a model, as is --lang. Leave them or --predictions out."
        )
    for flag, output in (("--report", report), ("--errors", errors)):
        for source in (gold, predictions, against):
            protect_input(source, output, flag)
        protect_folders(output, flag)
    if errors and errors.suffix.lower() != ".csv":
        raise SpanloreError(f"{errors}: the errors are written as CSV. Name the file FILE.csv.")
    if report and (format_of(report) not in ("html", None) or report.suffix.lower() == ".json"):
        raise SpanloreError(f"{report}: the report is a web page. Name it FILE.html.")
    documents = read_labelled([gold], input_format, encoding, columns)
    read = partial(read_predictions, gold=documents, columns=prediction_columns)
    others = read(Source(against, encoding)) if against else None
    if others is not None:
        pair_up(documents, others)  # A mistake shows before the model has tagged anything.
    choice = knowledge_choice(kb, no_kb)
    kbs: list[KnowledgeBase] = []
    if predictions:
        predicted = read(Source(predictions, encoding))
    else:
        from spanlore.render.terminal import counted
        from spanlore.runtime.evaluating import with_gold_labels
        from spanlore.runtime.loading import Hardware, load_model, open_both
        from spanlore.runtime.recognizer import Recognizer
        from spanlore.typeset.reading import read_types

        asked = None if types is None else read_types(types)
        folder, kbs = open_both(model, choice, has_types=asked is not None, lang=lang)
        hardware = Hardware(device, threads, memory, fast)
        loaded = load_model(folder, hardware, by_language=model is None)
        recognizer = Recognizer(
            folder.manifest, loaded, kbs, lang=lang, types=asked, today=today, region=region
        )
        predicted = list(counted("Tagging", recognizer.tag_many(documents), len(documents)))
        if asked:
            predicted = with_gold_labels(predicted, documents, asked)
    if not kbs and (report or errors):  # These also look names up for a system that did not.
        kbs = [KnowledgeBase.open(path) for path in kb or ()]
    scores = evaluation.evaluate(documents, predicted, against=others, resamples=resamples)
    if scores.unlabelled.correct and not any(
        s.support and s.predicted for s in scores.types.values()
    ):
        logger.warning("Gold and predictions share no type, so only the unlabelled scores tell.")
    print(json.dumps(scores.to_dict(), indent=1) if as_json else evaluation_text(scores).rstrip())
    if report:
        from spanlore.render.report import report_lines

        title = f"{Path(predictions or model or 'Spanlore').name} on {gold.name}"
        write_chunks(report_lines(title, scores, list(outcomes(documents, predicted)), kbs), report)
        logger.info("Wrote %s.", report)
    if errors:
        from spanlore.render.examples import error_lines

        write_chunks(error_lines(outcomes(documents, predicted), kbs), errors)
        logger.info("Wrote %s.", errors)
