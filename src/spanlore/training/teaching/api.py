"""`teach`: label the texts, train on what is sure, label them again, and train again."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spanlore.corpus.datasets import Documents, as_documents, sample
from spanlore.corpus.records import Record
from spanlore.corpus.writing import write
from spanlore.errors import SpanloreError, needs_extra
from spanlore.export.publishing import Publisher
from spanlore.heads.head import SPAN_HEADS
from spanlore.knowledge.kb import KnowledgeBase
from spanlore.render.terminal import counted
from spanlore.runtime.folder import MANIFEST, ModelFolder
from spanlore.runtime.languages import checked_lang, is_english, with_detected, with_lang
from spanlore.runtime.loading import (
    MULTILINGUAL,
    STARTER,
    Hardware,
    KnowledgeChoice,
    assemble,
    load,
    open_both,
)
from spanlore.runtime.recognizer import Recognizer
from spanlore.storage.files import write_text
from spanlore.storage.folders import writing_to
from spanlore.text.document import Document
from spanlore.training.api import run_job
from spanlore.training.data import is_lower_case
from spanlore.training.job import find_parent, prepare_job, run_settings
from spanlore.training.recipe_files import load_system
from spanlore.training.schedule import Clock
from spanlore.training.teaching import checks, report
from spanlore.training.teaching.labelling import partly_labelled, revised, with_ruled_out
from spanlore.typeset.definitions import TypeSet
from spanlore.typeset.kinds import sample_titles
from spanlore.typeset.reading import TypesChoice, read_types

_MAX_TEXTS, _MAX_NAMES = 20_000, 2000  # Names are counted for each type.
_FIRST_ROUND, _SECOND_ROUND = 0.35, 0.8  # Shares of the time that is left when each starts.
_MIN_SHARE = 0.1  # Of the whole time, each round gets at least this.
_LABELLED_SHARE, _MAX_COPIES = 0.25, 10  # Labelled examples repeat up to this share of the texts.
_FOREIGN_SHARE = 0.2  # A detector takes some English queries for another language.

logger = logging.getLogger(__name__)


def teach(
    texts: Iterable[str | Document | Record],
    *,
    types: TypesChoice,
    output: str | os.PathLike[str],
    kb: KnowledgeChoice = True,
    model: str | os.PathLike[str] | None = None,
    lang: str | None = None,
    labelled: Documents = (),
    dev: Documents | None = None,
    minutes: float = 10,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Recognizer:
    """Train a model for `types` on unlabelled texts, and return it loaded for the CPU.

    The types' rules, the catalogues in `kb` and `model` label the texts. By default that is the
    included model for their language, which is `lang` where they name none.
    `labelled` examples are learnt as they are, and `dev` chooses the epochs. It all takes about
    `minutes` at most. `settings` override those of the recipe `teach`. The folder `output` also
    gets `report.txt`, and `to-label.json` with the texts most worth labelling, for Label Studio.
    """
    clock, folder, asked = Clock(minutes), Path(output), read_types(types)
    changes = run_settings(settings, keep=False, minutes=minutes, resumed=None)
    given = [each for each in _in_language(texts, lang, labelled=False) if each.text.strip()]
    parent = _checked_parent(_included_for(given) if model is None else os.fspath(model), changes)
    examples = checks.with_labels_of(asked, _in_language(labelled, lang))
    held = None if dev is None else checks.with_labels_of(asked, _in_language(dev, lang))
    log = _distinct(given, without=[*examples, *(held or ())])
    checks.check_enough(log)
    base, kbs = open_both(parent, kb, has_types=True)
    first = _tagged(assemble(base, kbs, Hardware(threads=threads), types=asked), log)
    first = [with_ruled_out(each, asked, kbs) for each in first]
    checks.check_matched(first, asked, kbs, len(examples))

    copies = min(max(int(_LABELLED_SHARE * len(log) / max(len(examples), 1)), 1), _MAX_COPIES)
    names = _names(asked, kbs, first)
    rounds = _Rounds(asked, examples * copies, held, names, changes, clock, device)
    with writing_to(folder, marks=(MANIFEST,)), TemporaryDirectory() as scratch:
        draft, final = Path(scratch, "first-round"), Path(scratch, "second-round")
        logger.info("Round 1 of 2 learns from rules, catalogues and the base model.")
        rounds.train(first, parent, draft, _FIRST_ROUND, export="none")
        logger.info("Round 2 of 2 also learns from the confident answers of the first.")
        second = list(map(revised, first, _tagged(load(draft, threads=threads), log)))
        rounds.train(second, str(draft), final, _SECOND_ROUND)
        source, publisher = ModelFolder.open(final), Publisher(folder, None, takes_over=True)
        publisher.publish(source.manifest.with_members(lambda each: publisher.add(source, each)))

        taught = load(folder, threads=threads)
        last, uses = _tagged(taught, log), Counter(each.text for each in given)
        write_text(folder / report.REPORT, report.report_text(first, last, asked.labels))
        chosen = report.worth_labelling(first, last, uses)
        write(chosen, folder / report.TO_LABEL, format="label-studio")
    return taught


@dataclass(frozen=True)
class _Rounds:
    """What both rounds of training share."""

    types: TypeSet
    examples: Sequence[Document]
    dev: Sequence[Document] | None
    names: Mapping[str, Sequence[str]]
    settings: Mapping[str, Any]
    clock: Clock
    device: str

    def train(
        self, tagged: Sequence[Document], parent: str, output: Path, share: float, **more: str
    ) -> None:
        minutes = self.settings["minutes"] * max(share * (1 - self.clock.share), _MIN_SHARE)
        settings = {**self.settings, "minutes": minutes, **more}
        documents = [*partly_labelled(tagged, self.types), *self.examples]
        kept = find_parent(parent).manifest.labels if self.types.keep else []
        labels = [*self.types.labels, *kept]
        job = prepare_job(documents, self.dev, "teach", None, settings, None, parent, labels=labels)
        job = replace(job, data=replace(job.data, names=self.names))
        run_job(job, output, self.device, resume=False)


def _in_language(
    texts: Iterable[str | Document | Record], lang: str | None, *, labelled: bool = True
) -> list[Document]:
    lang = checked_lang(lang)
    return [with_detected(with_lang(each, lang)) for each in as_documents(texts, labelled=labelled)]


def _included_for(texts: Sequence[Document]) -> str:
    foreign = sum(not is_english(each.lang) for each in texts)
    is_foreign = foreign > _FOREIGN_SHARE * len(texts)
    return (MULTILINGUAL if is_foreign else STARTER).name


def _checked_parent(name: str, settings: Mapping[str, Any]) -> str:
    """The model's name. What would stop training shows here, before the texts are labelled."""
    with needs_extra("train", "Teaching"):
        import torch  # noqa: F401
    load_system("teach", settings)
    manifest = find_parent(name).manifest
    if manifest.member.head.head not in SPAN_HEADS or manifest.needs_knowledge:
        raise SpanloreError(
            f"{name} cannot learn from texts that are labelled in part. Give --model one of the "
            "recipes fast, starter or open, or leave it out."
        )
    return name


def _distinct(documents: Iterable[Document], without: Iterable[Document]) -> list[Document]:
    taken = {each.text for each in without}
    texts = {each.text: replace(each, entities=()) for each in documents if each.text not in taken}
    if len(texts) > _MAX_TEXTS:
        logger.info("Learning from a sample of %d of the %d texts.", _MAX_TEXTS, len(texts))
    return sample(texts.values(), _MAX_TEXTS, 0)


def _tagged(recognizer: Recognizer, documents: Sequence[Document]) -> list[Document]:
    return list(counted("Labelling", recognizer.tag_many(documents), len(documents)))


def _names(
    types: TypeSet, kbs: Sequence[KnowledgeBase], tagged: Sequence[Document]
) -> dict[str, list[str]]:
    """Names to swap into the texts, so that the model also meets those that no text has."""
    titles = sample_titles([kb for kb in kbs if kb.catalogue], types, _MAX_NAMES)
    barred = {*report.doubted_names(tagged), *map(str.lower, types.never)}
    cased = str.lower if is_lower_case(tagged) else str  # Capitals would give a name away.
    return {
        each.name: [
            cased(name)
            for name in (*each.names[:_MAX_NAMES], *each.examples, *titles[each.name])
            if name.lower() not in barred
        ]
        for each in types.types
    }
