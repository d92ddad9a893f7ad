"""One member's run: from checked data to a published model folder."""

import logging
from collections.abc import Callable, Iterator, Mapping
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
from spanlore.training.run_folder import LOG, RunFolder, best_folder, with_results, write_tokenizer
from spanlore.training.starting import Start
from spanlore.training.team import Team

_MARKS = (MANIFEST, resuming.PLAN)
# Does named runs on other machines, each given its device, and yields their names as they end.
# The path is a folder that each machine must see.
Spread = Callable[[Mapping[str, Callable[[str], None]], Path], Iterator[str]]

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
    team, device = Team.joined(device)
    if not team.is_first:
        _follow(data, recipe, device, team)
        return
    with writing_to(output, marks=_MARKS):
        plan = _plan(data, recipe)
        if resuming.is_finished(output, plan, resume=resume):
            team.from_first(None)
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
        folder = team.from_first(RunFolder(output, manifest))
        position = _loop(data, recipe, start, folder, device, team).run()
        best = ModelFolder.open(best_folder(output))
        finished = with_results(best.manifest, position).changed(recipe=manifest.recipe)
        publisher = Publisher(output, recipe.precision if is_whole_model else None, takes_over=True)
        finished = finished.with_members(lambda member: publisher.add(best, member))
        if is_whole_model:
            finished = calibrated(output, finished, data, str(device))
        publisher.publish(finished)
        resuming.finish(output)
    team.from_first(None)
    score = 100 * position.best_scores["macro"]["f1"]
    logger.info("Wrote %s: epoch %d, with dev macro-F1 %.1f.", output, position.best_epoch, score)


def run_elsewhere(
    data: TrainingData, recipe: Recipe, output: Path, spread: Spread, *, resume: bool
) -> None:
    """A whole model's one member. The folder is made ready here, so that every try can resume."""
    with writing_to(output, marks=_MARKS):
        if not resuming.is_finished(output, plan := _plan(data, recipe), resume=resume):
            resuming.begin(output, plan)

    def run(device: str) -> None:
        run_member(data, recipe, output, torch.device(device), resume=True, is_whole_model=True)

    logger.info("The run has gone to the cluster. %s logs its epochs.", output / LOG)
    list(spread({"": run}, output))
    logger.info("Wrote %s.", output)


def _follow(data: TrainingData, recipe: Recipe, device: torch.device, team: Team) -> None:
    """Take the first process's steps, and wait until it has written the model."""
    folder: RunFolder | None = team.from_first(None)
    if folder:
        _loop(data, recipe, Start(recipe), folder, device, team).run()
        team.from_first(None)


def _plan(data: TrainingData, recipe: Recipe) -> resuming.Plan:
    return resuming.Plan(data=data.fingerprint(), recipe=recipe.table(public=True))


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
    team: Team,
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
    return Loop(network, inputs, data, recipe, folder, Stepper(network, recipe, device, team), team)


def _retrieve(inputs: InputMaker, data: TrainingData) -> None:
    share = empty_share(inputs, data.train, data.retriever)
    logger.log(
        logging.WARNING if share > 0.9 else logging.INFO,
        "The context %s is empty for %.1f%% of the training sentences.",
        *(inputs.context.context, 100 * share),
    )
