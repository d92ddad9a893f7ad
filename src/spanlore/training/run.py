"""One member's run: from checked data to a published model folder."""

import logging
from pathlib import Path

import torch

from spanlore.features.contexts.query import NOT_PASTED
from spanlore.features.inputs import InputMaker
from spanlore.networks.encoder import Pretrained
from spanlore.runtime.folder import MANIFEST, ModelFolder
from spanlore.runtime.manifest import Manifest, Member, Run, Stage, StoredFile
from spanlore.storage.folders import writing_to
from spanlore.training import resuming
from spanlore.training.calibrating import calibrated
from spanlore.training.data import TrainingData, file_names
from spanlore.training.loop import Loop
from spanlore.training.optimization import Stepper
from spanlore.training.publishing import Publisher
from spanlore.training.recipe import Recipe
from spanlore.training.retrieval import empty_share
from spanlore.training.run_folder import RunFolder, best_folder, with_results, write_tokenizer
from spanlore.training.starting import Start

logger = logging.getLogger(__name__)


def run_member(
    data: TrainingData,
    recipe: Recipe,
    output: Path,
    device: torch.device,
    *,
    resume: bool,
    is_whole_model: bool,
) -> None:
    """Only a member that `is_whole_model` is exported and calibrated here."""
    with writing_to(output, marks=(MANIFEST, resuming.PLAN)):
        plan = resuming.Plan(data=data.fingerprint(), recipe=recipe.table(public=True))
        if resuming.is_finished(output, plan, resume=resume):
            logger.info("The run in %s has finished already.", output)
            return
        start = Start(recipe)
        resuming.begin(output, plan)
        tokenizer = write_tokenizer(best_folder(output), start.pretrained.tokenizer_json)
        manifest = Manifest(
            recipe=plan["recipe"],
            fingerprint=plan["data"],
            knowledge=data.knowledge_facts(),
            stages=[Stage(members=[_member(data, recipe, start.pretrained, tokenizer)])],
        )
        position = _loop(data, recipe, start, RunFolder(output, manifest), device).run()
        best = ModelFolder.open(best_folder(output))
        finished = with_results(best.manifest, position).changed(recipe=manifest.recipe)
        publisher = Publisher(output, recipe.precision if is_whole_model else None, takes_over=True)
        finished = finished.with_members(lambda member: publisher.add(best, member))
        if is_whole_model:
            finished = calibrated(output, finished, data, str(device))
        publisher.publish(finished)
        resuming.finish(output)
    score = 100 * position.best_scores["macro"]["f1"]
    logger.info("Wrote %s: epoch %d, with dev macro-F1 %.1f.", output, position.best_epoch, score)


def _member(
    data: TrainingData, recipe: Recipe, pretrained: Pretrained, tokenizer: StoredFile
) -> Member:
    facts = Run(
        seed=recipe.seed,
        train_files=file_names(data.train),
        train_sentences=len(data.train),
        dev_files=[] if data.is_dev_held_out else file_names(data.dev),
        dev_sentences=len(data.dev),
        languages=data.languages,
    )
    return Member(
        labels=data.labels,
        lowercase=data.lowercase,
        encoder=recipe.table(public=True)["encoder"],
        encoder_config=pretrained.encoder.config,
        head=recipe.head_settings(),
        context=data.context_settings(recipe),
        tokenizer=tokenizer,
        unknown_piece=pretrained.unknown_piece,
        special_tokens=recipe.special_tokens,
        window=min(recipe.window, pretrained.encoder.max_pieces),
        run=facts,
    )


def _loop(
    data: TrainingData,
    recipe: Recipe,
    start: Start,
    folder: RunFolder,
    device: torch.device,
) -> Loop:
    member = folder.manifest.member
    network = start.network(member)
    inputs = ModelFolder(folder.best, folder.manifest, folder.best.resolve()).inputs(member)
    logger.info(
        "Training on %s: %d sentences, %d for dev; labels: %d.",
        *(device, len(data.train), len(data.dev), len(data.labels)),
    )
    if recipe.context not in NOT_PASTED:
        _retrieve(inputs, data)
    return Loop(network, inputs, data, recipe, folder, Stepper(network, recipe, device))


def _retrieve(inputs: InputMaker, data: TrainingData) -> None:
    share = empty_share(inputs, data.train, data.retriever)
    logger.log(
        logging.WARNING if share > 0.9 else logging.INFO,
        "The context %s is empty for %.1f%% of the training sentences.",
        *(inputs.context.context, 100 * share),
    )
