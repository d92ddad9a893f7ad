"""A whole run: from checked data to a published model folder."""

import json
import logging
import shutil
from pathlib import Path

import torch

from spanlore.errors import SpanloreError
from spanlore.features.subwords import Subwords
from spanlore.features.windows import WindowCutter
from spanlore.heads import HEADS
from spanlore.networks.devices import find_device
from spanlore.networks.encoder import Pretrained, load_pretrained
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.runtime.manifest import Manifest, Member, Run, Stage, StoredFile
from spanlore.storage.files import write_text
from spanlore.storage.folders import writing_to
from spanlore.training.data import TrainingData, file_names
from spanlore.training.loop import Loop
from spanlore.training.optimization import Stepper
from spanlore.training.publishing import publish_model
from spanlore.training.recipe import Recipe
from spanlore.training.run_folder import RunFolder, best_folder, with_results, write_tokenizer
from spanlore.version import __version__

_PLAN = f"{CHECKPOINT}/plan.json"
_FREE_TO_CHANGE = {"description", "credits", "checkpoint_minutes", "export"}

logger = logging.getLogger(__name__)


def run(data: TrainingData, recipe: Recipe, output: Path, *, resume: bool, device: str) -> None:
    target = find_device(device)
    with writing_to(output, marks=(MANIFEST, _PLAN)):
        fingerprint = data.fingerprint()
        if _is_finished(output, recipe, fingerprint, resume):
            logger.info("The run in %s has finished already.", output)
            return
        pretrained = load_pretrained(recipe.encoder)
        write_text(output / _PLAN, json.dumps({"data": fingerprint, "recipe": recipe.model_dump()}))
        tokenizer = write_tokenizer(best_folder(output), pretrained.tokenizer_json)
        manifest = _manifest(data, recipe, fingerprint, pretrained, tokenizer)
        position = _loop(data, recipe, pretrained, RunFolder(output, manifest), target).run()
        best = ModelFolder.open(best_folder(output))
        finished = with_results(best.manifest, position)
        finished = finished.model_copy(update={"recipe": manifest.recipe})
        precision = None if recipe.export == "none" else recipe.export
        publish_model(ModelFolder(best.path, finished, best.boundary), output, precision)
        (output / _PLAN).unlink()
        shutil.rmtree(output / CHECKPOINT)
    score = 100 * position.best_scores["macro"]["f1"]
    logger.info("Wrote %s: epoch %d, with dev macro-F1 %.1f.", output, position.best_epoch, score)


def _is_finished(output: Path, recipe: Recipe, fingerprint: str, resume: bool) -> bool:
    """Check that this run may use the folder, and clear away what cannot be resumed."""
    if (output / _PLAN).exists() and any((output / CHECKPOINT).glob("*.safetensors")):
        if not resume:
            raise SpanloreError(
                f"{output} holds an unfinished run. Add --resume to go on with it, or delete "
                f"{output / CHECKPOINT} to start again."
            )
        plan = json.loads((output / _PLAN).read_bytes())
        _check_same(output, plan["data"] == fingerprint, plan["recipe"], recipe.model_dump())
        return False
    shutil.rmtree(best_folder(output), ignore_errors=True)
    for state in (output / CHECKPOINT).glob("*.safetensors"):
        state.unlink()
    if not resume or not (output / MANIFEST).exists() or (output / _PLAN).exists():
        return False
    manifest = ModelFolder.open(output).manifest
    _check_same(output, manifest.run.fingerprint == fingerprint, manifest.recipe, _public(recipe))
    return True


def _check_same(
    output: Path, is_same_data: bool, before: dict[str, object], now: dict[str, object]
) -> None:
    changes = [
        f"{key} was {before[key]} and is now {value}"
        for key, value in now.items()
        if key not in _FREE_TO_CHANGE and before.get(key, value) != value
    ]
    if changes or not is_same_data:
        raise SpanloreError(
            f"The run in {output} cannot be resumed: "
            f"{changes[0] if changes else 'the training or dev data has changed'}. "
            "Undo the change, or train into another folder."
        )


def _public(recipe: Recipe) -> dict[str, object]:
    """The recipe as a model folder records it: without the place of a local encoder."""
    path = Path(recipe.encoder)
    return recipe.model_dump() | {
        "encoder": path.resolve().name if path.exists() else recipe.encoder
    }


def _manifest(
    data: TrainingData,
    recipe: Recipe,
    fingerprint: str,
    pretrained: Pretrained,
    tokenizer: StoredFile,
) -> Manifest:
    settings = _public(recipe)
    member = Member(
        encoder=str(settings["encoder"]),
        encoder_config=pretrained.encoder.config,
        head=recipe.head_settings(),
        tokenizer=tokenizer,
        unknown_piece=pretrained.unknown_piece,
        special_tokens=recipe.special_tokens,
        window=min(recipe.window, pretrained.encoder.max_pieces),
    )
    facts = Run(
        fingerprint=fingerprint,
        train_files=file_names(data.train),
        train_sentences=len(data.train),
        dev_files=[] if data.is_dev_held_out else file_names(data.dev),
        dev_sentences=len(data.dev),
        languages=sorted({document.lang for document in data.train if document.lang}),
    )
    return Manifest(
        written_by=f"spanlore {__version__}",
        labels=data.labels,
        lowercase=data.lowercase,
        recipe=settings,
        run=facts,
        stages=[Stage(members=[member])],
    )


def _loop(
    data: TrainingData,
    recipe: Recipe,
    pretrained: Pretrained,
    folder: RunFolder,
    device: torch.device,
) -> Loop:
    member = folder.manifest.member
    subwords = Subwords(
        pretrained.tokenizer_json, unknown=member.unknown_piece, lowercase=data.lowercase
    )
    if recipe.freeze_embeddings:
        pretrained.encoder.freeze_embeddings()
    torch.manual_seed(recipe.seed)
    head = HEADS[recipe.head](data.labels, member.head)
    network = MemberNetwork(pretrained.encoder, head, recipe.dropout)
    cutter = WindowCutter(subwords, member.window, member.special_tokens)
    logger.info(
        "Training on %s: %d sentences, %d for dev, %d types.",
        *(device, len(data.train), len(data.dev), len(data.labels)),
    )
    return Loop(network, cutter, data, recipe, folder, Stepper(network, recipe, device))
