"""Checkpoints: the state of an unfinished run, its best epoch, and whether it may be resumed."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from spanlore.errors import SpanloreError, first_line
from spanlore.features.inputs import NOT_PASTED
from spanlore.networks.member import MemberNetwork
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder, publish, stored
from spanlore.runtime.manifest import Manifest, StoredFile
from spanlore.storage.files import replacing, write_text
from spanlore.storage.folders import new_generation

LOG = "epochs.jsonl"

PLAN = f"{CHECKPOINT}/plan.json"
MEMBERS = f"{CHECKPOINT}/members"
_FREE_TO_CHANGE = {"description", "credits", "checkpoint_minutes", "export", "minutes"}


class Position(BaseModel):
    """How far a run has come. `epochs` has the log record of each finished epoch.

    `spent` counts the seconds of the whole run, and `progress` is its share of the schedule.
    """

    epochs: list[dict[str, Any]] = []
    batch: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0
    spent: float = 0.0
    progress: float = 0.0
    best_epoch: int = 0
    best_scores: dict[str, Any] = {}
    scaler: dict[str, Any] = {}


def save_state(
    path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer, position: Position
) -> None:
    """Write one file, so that weights, optimizer and position always belong together."""
    tensors = {
        f"network/{name}": weight.detach()
        for name, weight in network.named_parameters()
        if weight.requires_grad
    }
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as draft:
        save_file(tensors, draft, metadata={"position": position.model_dump_json()})


def load_state(path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Position:
    try:
        tensors = load_file(path)
        with safe_open(path, "pt") as file:
            position = Position.model_validate(json.loads(file.metadata()["position"]))
    except SafetensorError as error:
        raise SpanloreError(
            f"{path} is damaged ({first_line(error)}). Delete it to start the run again."
        ) from error
    weights: dict[str, torch.Tensor] = {}
    states: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case ["optimizer", index, name]:
                states.setdefault(int(index), {})[name] = tensor.clone()
    network.load_state_dict(weights, strict=False)  # Frozen weights come from the encoder.
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return position


@dataclass(frozen=True)
class RunFolder:
    """`checkpoint/` holds the state to resume from, and the best epoch as a model of its own."""

    path: Path
    manifest: Manifest

    @property
    def state(self) -> Path:
        return self.path / CHECKPOINT / "state.safetensors"

    @property
    def best(self) -> Path:
        return best_folder(self.path)

    def keep_best(self, network: MemberNetwork, position: Position) -> None:
        path = new_generation(self.best, "weights") / "model.safetensors"
        save_file({name: each.contiguous() for name, each in network.state_dict().items()}, path)
        # safetensors writes files that only their owner can read.
        shutil.copymode(self.best / self.manifest.member.tokenizer.path, path)
        manifest, weights = with_results(self.manifest, position), stored(self.best, path)
        publish(self.best, manifest.with_members(lambda member: member.changed(weights=weights)))

    def write_log(self, epochs: Sequence[dict[str, Any]]) -> None:
        write_text(self.path / LOG, "".join(json.dumps(epoch) + "\n" for epoch in epochs))


def best_folder(output: Path) -> Path:
    return output / CHECKPOINT / "best"


def write_tokenizer(folder: Path, tokenizer_json: str) -> StoredFile:
    path = new_generation(folder, "tokenizer") / "tokenizer.json"
    path.write_text(tokenizer_json, encoding="utf-8")
    return stored(folder, path)


def with_results(manifest: Manifest, position: Position) -> Manifest:
    results = position.model_dump(include={"epochs", "best_epoch", "best_scores"})
    return manifest.with_members(lambda member: member.changed(run=member.run.changed(**results)))


class Plan(TypedDict):
    """The fingerprint of the data and knowledge, and the recipe as a table."""

    data: str
    recipe: dict[str, Any]


def is_finished(output: Path, plan: Plan, *, resume: bool) -> bool:
    """Check that this run may use the folder, and clear away what cannot be resumed."""
    has_progress = any((output / CHECKPOINT).glob("*.safetensors")) or any(
        (output / MEMBERS).rglob("*.safetensors")
    )
    if (output / PLAN).exists() and has_progress:
        if not resume:
            raise unfinished(output)
        check_same(output, json.loads((output / PLAN).read_bytes()), plan)
        return False
    for path in (output / CHECKPOINT).glob("*"):  # The plan stays: it marks the folder as ours.
        if path.is_dir():
            shutil.rmtree(path)
        elif path != output / PLAN:
            path.unlink()
    if not resume or not (output / MANIFEST).exists() or (output / PLAN).exists():
        return False
    manifest = ModelFolder.open(output).manifest
    check_same(output, Plan(data=manifest.fingerprint, recipe=manifest.recipe), plan)
    return True


def begin(output: Path, plan: Plan) -> None:
    write_text(output / PLAN, json.dumps(plan))


def finish(output: Path) -> None:
    (output / PLAN).unlink()
    shutil.rmtree(output / CHECKPOINT)


def unfinished(output: Path) -> SpanloreError:
    return SpanloreError(
        f"{output} holds an unfinished run. Add --resume to go on with it, or delete "
        f"{output / CHECKPOINT} to start again."
    )


def check_same(output: Path, before: Plan, now: Plan) -> None:
    values = dict(_dotted(now["recipe"]))
    earlier = dict(_dotted(before["recipe"]))
    contexts = [str(value) for key, value in earlier.items() if key.split(".")[-1] == "context"]
    if set(contexts) - set(NOT_PASTED) and not any("context_version" in key for key in earlier):
        earlier["context_version"] = 1  # The run began before there was such a setting.
    changes = [
        f"{key} was {value} and is now {values.get(key, 'set in another way')}"
        for key, value in earlier.items()
        if key not in _FREE_TO_CHANGE and values.get(key) != value
    ]
    if changes or before["data"] != now["data"]:
        raise SpanloreError(
            f"The run in {output} cannot be resumed: "
            f"{changes[0] if changes else 'the --from model, knowledge or data has changed'}. "
            "Undo the change, or train into another folder."
        )


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and key != "grid":
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
