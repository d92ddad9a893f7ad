"""One member's run: from checked data to a published model folder."""

import gc
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import torch

from spanlore.export.publishing import Publisher
from spanlore.features.inputs import NOT_PASTED, InputMaker
from spanlore.networks.encoder import Pretrained, load_pretrained
from spanlore.networks.member import MemberNetwork
from spanlore.render.terminal import phase_bar
from spanlore.runtime.folder import MANIFEST, ModelFolder
from spanlore.runtime.manifest import Manifest, Member, Run, Stage, StoredFile
from spanlore.runtime.taggers import Knowledge
from spanlore.runtime.torch_backend import load_network
from spanlore.storage.folders import writing_to
from spanlore.text.document import Document
from spanlore.training import checkpoints
from spanlore.training.batches import training_sentences
from spanlore.training.calibration import calibrated
from spanlore.training.checkpoints import (
    LOG,
    Position,
    RunFolder,
    best_folder,
    with_results,
    write_tokenizer,
)
from spanlore.training.data import TrainingData, file_names
from spanlore.training.job import find_parent
from spanlore.training.keeping.distillation import KeptModel
from spanlore.training.keeping.replay import Replay
from spanlore.training.label_rows import start_from_names
from spanlore.training.loop import Loop
from spanlore.training.objective import Objective
from spanlore.training.optimization import ProcessGroup, Stepper
from spanlore.training.recipe import Recipe
from spanlore.training.type_space import TypeSpace

_MARKS = (MANIFEST, checkpoints.PLAN)
# Starts named runs on other machines, passes each its device, and yields their names as they end.
# The path is a folder that each machine must see.
Dispatcher = Callable[[Mapping[str, Callable[[str], None]], Path], Iterator[str]]

logger = logging.getLogger(__name__)


class Start:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._parent: MemberNetwork | None = None
        self.named_labels: set[str] | None = None  # The parent's, if it also types by name.
        self.pretrained = (
            self._of_parent(recipe.start_from)
            if recipe.start_from
            else load_pretrained(recipe.encoder)
        )
        if recipe.layers:
            self.pretrained.encoder.keep_layers(recipe.layers)

    def _of_parent(self, name: str) -> Pretrained:
        folder = find_parent(name)
        member = folder.manifest.member
        self._parent = load_network(folder, member, to_train=True)
        self.named_labels = set(member.labels) if member.reads_types else None
        tokenizer = folder.file(member.tokenizer).read_text(encoding="utf-8")
        return Pretrained(self._parent.encoder, tokenizer, member.unknown_piece)

    def network(self, member: Member) -> MemberNetwork:
        if self._recipe.freeze_embeddings:
            self.pretrained.encoder.freeze_embeddings()
        if not self._recipe.attention_dropout:
            self.pretrained.encoder.disable_attention_dropout()
        torch.manual_seed(self._recipe.seed)
        network = MemberNetwork(
            self.pretrained.encoder,
            member.make_head(),
            self._recipe.dropout,
            rescores=member.reads_vectors,
        )
        if self._parent:
            network.inherit(self._parent)
        if self._recipe.freeze_tagger:
            for name, weight in network.named_parameters():
                weight.requires_grad_(name.startswith(("rescorer.", "types.")))
        return network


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
    processes, device = ProcessGroup.joined(device)
    if not processes.is_main:
        _follow(data, recipe, device, processes)
        return
    with writing_to(output, marks=_MARKS):
        plan = _plan(data, recipe)
        if checkpoints.is_finished(output, plan, resume=resume):
            processes.broadcast(None)
            logger.info("The run in %s has finished already.", output)
            return
        start = Start(recipe)
        checkpoints.begin(output, plan)
        tokenizer = write_tokenizer(best_folder(output), start.pretrained.tokenizer_json)
        manifest = Manifest(
            recipe=plan["recipe"],
            fingerprint=plan["data"],
            knowledge=data.knowledge_facts(),
            stages=[Stage(members=[_member(data, recipe, start.pretrained, tokenizer)])],
        )
        folder = processes.broadcast(RunFolder(output, manifest))
        position = _loop(data, recipe, start, folder, device, processes).run()
        # Calibration, or the next member, would otherwise load beside these weights.
        del start
        gc.collect()
        _publish_best(data, recipe, output, device, position, is_whole_model=is_whole_model)
    processes.broadcast(None)


def finish_early(data: TrainingData, recipe: Recipe, output: Path, device: torch.device) -> None:
    """Make the best epoch of a run that was stopped its finished model."""
    with writing_to(output, marks=_MARKS):
        _publish_best(data, recipe, output, device, None, is_whole_model=True)


def _publish_best(
    data: TrainingData,
    recipe: Recipe,
    output: Path,
    device: torch.device,
    position: Position | None,
    *,
    is_whole_model: bool,
) -> None:
    best = ModelFolder.open(best_folder(output))
    finished = with_results(best.manifest, position) if position else best.manifest
    finished = finished.changed(recipe=recipe.table(public=True))
    publisher = Publisher(output, recipe.precision if is_whole_model else None, takes_over=True)
    finished = finished.with_members(lambda member: publisher.add(best, member))
    if data.kept:
        finished = finished.changed(calibration=data.kept.calibration)
    elif is_whole_model and data.has_dev:
        finished = calibrated(output, finished, data, str(device))
    publisher.publish(finished)
    checkpoints.finish(output)
    run = finished.member.run
    score = f", with dev macro-F1 {100 * run.score:.1f}" if data.has_dev else ""
    logger.info("Wrote %s: epoch %d%s.", output, run.best_epoch, score)


def run_elsewhere(
    data: TrainingData, recipe: Recipe, output: Path, dispatch: Dispatcher, *, resume: bool
) -> None:
    """A whole model's one member. The folder is made ready here, so that every try can resume."""
    with writing_to(output, marks=_MARKS):
        if not checkpoints.is_finished(output, plan := _plan(data, recipe), resume=resume):
            checkpoints.begin(output, plan)

    def run(device: str) -> None:
        run_member(data, recipe, output, torch.device(device), resume=True, is_whole_model=True)

    logger.info("The run has gone to the cluster. %s logs its epochs.", output / LOG)
    list(dispatch({"": run}, output))
    logger.info("Wrote %s.", output)


def _follow(
    data: TrainingData, recipe: Recipe, device: torch.device, processes: ProcessGroup
) -> None:
    """Take the same steps as the main process, and wait until it has written the model."""
    folder: RunFolder | None = processes.broadcast(None)
    if folder:
        _loop(data, recipe, Start(recipe), folder, device, processes).run()
        processes.broadcast(None)


def _plan(data: TrainingData, recipe: Recipe) -> checkpoints.Plan:
    return checkpoints.Plan(data=data.fingerprint(), recipe=recipe.table(public=True))


def _member(
    data: TrainingData, recipe: Recipe, pretrained: Pretrained, tokenizer: StoredFile
) -> Member:
    facts = Run(
        seed=recipe.seed,
        train_files=file_names(data.train),
        train_sentences=len(data.train),
        dev_files=[] if data.is_dev_held_out or not data.has_dev else file_names(data.dev),
        dev_sentences=len(data.dev) if data.has_dev else 0,
        languages=data.languages,
    )
    kept = data.kept.member if data.kept else None
    return Member(
        labels=data.labels,
        lowercase=data.lowercase,
        encoder=recipe.table(public=True)["encoder"],
        encoder_config=pretrained.encoder.config,
        head=recipe.head_settings(),
        context=kept.context if kept else data.context_settings(recipe),
        tokenizer=tokenizer,
        unknown_piece=pretrained.unknown_piece,
        special_tokens=recipe.special_tokens,
        window=min(recipe.window, pretrained.encoder.max_pieces),
        run=facts,
        reads_types=bool(data.mentions or (kept and kept.reads_types)),
        has_exit=recipe.head == "open-span" and recipe.early_exit > 0,
    )


def _loop(
    data: TrainingData,
    recipe: Recipe,
    start: Start,
    folder: RunFolder,
    device: torch.device,
    processes: ProcessGroup,
) -> Loop:
    member = folder.manifest.member
    network = start.network(member)
    inputs = ModelFolder(folder.best, folder.manifest, folder.best.resolve()).inputs(member)
    logger.info(
        "Training on %s: %d sentences, %d for dev; labels: %d.",
        *(device, len(data.train), member.run.dev_sentences, len(data.labels)),
    )
    if not data.chooses:
        logger.info("No dev set is large enough to choose an epoch, so the last one is kept.")
    if start.named_labels is not None and not folder.state.exists():
        new = [label for label in member.labels if label not in start.named_labels]
        start_from_names(network, new, inputs, data.train)
    if recipe.context not in NOT_PASTED:
        _retrieve(inputs, data)
    space = None
    if data.mentions:
        # A model that types by name has embeddings of its own to keep.
        is_own = recipe.freeze_tagger or start.named_labels is not None
        teacher = deepcopy(network.encoder) if is_own else load_pretrained(recipe.encoder).encoder
        space = TypeSpace(data.mentions, teacher.to(device), inputs.cutter)
    linker = data.knowledge.linker if data.knowledge else None
    kept, replay = None, None
    if data.kept:
        parent, replay = find_parent(recipe.start_from), Replay(data.kept.labels)
        frozen = load_network(parent, data.kept.member, to_train=True).to(device)
        kept = KeptModel(frozen, inputs.cutter, replay.kinds if member.reads_types else ())
    objective = Objective(network, inputs.cutter.subwords, linker, recipe, space, kept)
    stepper = Stepper(objective, recipe, device, processes)
    return Loop(network, inputs, data, recipe, folder, stepper, processes, replay)


def _retrieve(inputs: InputMaker, data: TrainingData) -> None:
    """Retrieve the training set's contexts once, and say how well they fit."""
    name, (empty, cut) = inputs.context.context, empty_and_cut(inputs, data.train, data.knowledge)
    logger.info(
        "The context %s is empty for %.1f%% of the training sentences, and cut for %.1f%%.",
        *(name, 100 * empty, 100 * cut),
    )
    if empty > 0.5:
        logger.warning("The context %s is mostly empty. Use a larger knowledge base.", name)
    if cut > 0.5:
        logger.warning("The context %s is mostly cut. Raise context_pieces or window.", name)


def empty_and_cut(
    inputs: InputMaker, documents: Sequence[Document], knowledge: Knowledge | None
) -> tuple[float, float]:
    """Of the sentences that a member reads, the shares with no context and with a cut one."""
    sentences, read, empty, cut = list(training_sentences(documents)), 0, 0, 0
    with phase_bar(f"Retrieving {inputs.context.context}", len(sentences)) as advance:
        for sentence in sentences:
            if windows := knowledge.retriever.windows(inputs, sentence) if knowledge else []:
                read += 1
                empty += not any(window.context_pieces for window in windows)
                cut += any(window.is_context_cut for window in windows)
            advance(1)
    return empty / max(read, 1), cut / max(read, 1)
